//! The target for the whole engine, with custom rules on.

use std::{path::Path, sync::LazyLock};

use serde_json::Value;

use super::seeds::ROOT;
use crate::{
    config::{self, Config},
    engine::{index::Index, limits, policy::Circumstances, version::Version, world::Files},
};

/// An update that changes nothing is never denied, and the findings are few and on one line each.
/// The first byte picks KEDA's version, and whether the objects are files.
pub fn engine(data: &[u8]) {
    static CONFIG: LazyLock<Config> =
        LazyLock::new(|| config::load(&Path::new(ROOT).join("fuzz/rules.yaml")).unwrap());
    let Some((&choice, json)) = data.split_first() else {
        return;
    };
    let engine = CONFIG
        .engine
        .with_version(format!("2.{}.{}", choice % 24, choice % 3).parse().ok());
    let is_stored = choice < 128;
    let manifests: Vec<Value> = serde_json::from_slice(json).unwrap_or_default();
    let objects = Vec::from_iter(manifests.iter().filter_map(|manifest| match is_stored {
        true => engine.reader.manifest(manifest, "default"),
        false => engine.reader.file(manifest, "default"),
    }));
    let index: Index = objects.iter().cloned().collect();
    let world = Files {
        index: &index,
        complete: is_stored,
    };
    for object in &objects {
        let findings = engine.judge(object, &world).findings;
        assert!(findings.len() <= 2 * limits::FINDINGS);
        let before = engine.judge(object, &world).findings;
        let update = Circumstances {
            before,
            ..Circumstances::default()
        };
        for mut decision in CONFIG.policy.decide(object, findings, update) {
            let finding = &mut decision.finding;
            finding.reveal(|_| true);
            let text = format!("{} {} {}", finding.path, finding.message, finding.help);
            assert!(!text.contains(char::is_control), "{text:?}");
            assert_ne!(decision.action, crate::engine::policy::Action::Deny);
        }
        engine.judge_upgrade(object, &world, Version::NEWEST.into());
    }
}
