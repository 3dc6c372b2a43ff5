//! What the targets in `fuzz/` run. Beyond its assertions, each shows that no input panics.

mod engine;
mod redact;
mod seeds;
mod webhook;

use serde_json::{Value, value::to_raw_value};

pub use self::{
    engine::engine,
    redact::redact,
    seeds::seed,
    webhook::{certificates, helm, review},
};
use crate::{
    check::{self, Check},
    config::Config,
    engine::{
        Engine, catalog,
        finding::Finding,
        formula::{Formula, Problem},
        index::Index,
        model::{Object, Reader},
        version::Version,
        world::Files,
    },
    fix,
    repository::Repository,
    yaml::{self, Node, Span, TextFile},
};

/// Every span lies in the text, every error in its document, and a document means the same once it is written as JSON.
pub fn yaml(data: &[u8]) {
    let text = &String::from_utf8_lossy(data);
    for span in yaml::split(text) {
        match yaml::parse(text, span) {
            Err(error) => assert!((span.start()..=span.end()).contains(&error.offset)),
            Ok(node) => {
                assert_spans(&node, text);
                if !node.entries().is_empty() {
                    let value = node.to_value();
                    let again = yaml::values(&value.to_string()).next();
                    assert_eq!(again.unwrap().unwrap(), value);
                }
            }
        }
    }
}

fn assert_spans(node: &Node, text: &str) {
    let assert_inside = |span: Span| assert!(text.get(span.start()..span.end()).is_some());
    assert_inside(node.span);
    for entry in node.entries() {
        assert_inside(entry.key_span);
        assert_spans(&entry.value, text);
    }
    for item in node.items() {
        assert_spans(item, text);
    }
}

/// `check` marks a part of one line. `fix` breaks no document, and has nothing to do a second time.
pub fn files(data: &[u8]) {
    let config = Config::default();
    let (source, check) = (TextFile::new("a.yaml", data), Check::of_text(&config, true));
    let repository = Repository::of([source.clone()]);
    let units = check.units(&repository).unwrap();
    let report = check::report(&units, check.judge(&units).unwrap(), &config);
    let locations = report.diagnostics.into_iter().flat_map(|one| one.location);
    for excerpt in locations.flat_map(|location| location.excerpt) {
        assert!(excerpt.text.get(excerpt.mark.clone()).is_some());
        assert!(!excerpt.text.contains(['\r', '\n']), "{excerpt:?}");
    }

    let fix = |file: TextFile| {
        let mut fixed = fix::fix(&Repository::of([file]), check).unwrap();
        (fixed.count, fixed.files.remove(0).1)
    };
    let (before, (count, after)) = (&source.text, fix(source.clone()));
    let after = after.unwrap_or(before.clone());
    assert_eq!(count > 0, after != *before);
    let readable = |text| Vec::from_iter(yaml::values(text).map(|value| value.is_ok()));
    assert_eq!(readable(&after), readable(before));
    assert_eq!(fix(source.with_text(after.clone())), (0, None));
    fix::diff(&mut Vec::new(), "a.yaml", before, &after).unwrap();
}

/// Parentheses around a whole formula, which KEDA adds, change nothing.
pub fn formula(data: &[u8]) {
    let formula = String::from_utf8_lossy(data);
    let run = |text| {
        let formula = Formula::parse(text)?;
        let value = formula
            .evaluate(&|_| Some(2.5))
            .map(|value| value.map(f64::to_bits));
        Ok((formula.check(), value, formula.variables))
    };
    let wrapped = format!("({formula})");
    if let Ok(plain) = run(&formula) {
        match run(&wrapped) {
            Err(Problem::Unsupported) => {}
            wrapped => assert_eq!(wrapped, Ok(plain)),
        }
    }
}

/// A digest answers as its value would.
pub fn values(data: &[u8]) {
    catalog::fuzz::assert_digest_agrees(data);
}

/// Objects read the same from the wire as from a file. The first byte picks KEDA's version.
pub fn objects(data: &[u8]) {
    let Some((&minor, json)) = data.split_first() else {
        return;
    };
    let manifests: Vec<Value> = serde_json::from_slice(json).unwrap_or_default();
    let read = |manifest| {
        let object = Reader::default().manifest(manifest, "default")?;
        let wire = to_raw_value(manifest).unwrap();
        let same = Reader::default()
            .parse(&object.key.kind, &*wire, "default")
            .unwrap();
        assert_eq!((&same.key, &same.body), (&object.key, &object.body));
        Some(object)
    };
    let objects: Vec<_> = manifests.iter().filter_map(read).collect();
    let index = objects.iter().cloned().collect();
    for object in &objects {
        judged(object, &index, Some(Version::v2(u16::from(minor % 24))));
    }
}

/// The findings, none of which may break a line.
fn judged(object: &Object, index: &Index, version: Option<Version>) -> Vec<Finding> {
    let world = Files {
        index,
        complete: true,
    };
    let mut findings = Engine::default()
        .with_version(version.map(Into::into))
        .judge(object, &world)
        .findings;
    for finding in &mut findings {
        finding.reveal(|_| true);
        let text = format!("{} {} {}", finding.path, finding.message, finding.help);
        assert!(!text.contains(char::is_control), "{text:?}");
    }
    findings
}
