//! `scaleguard audit`: the findings on the KEDA objects that a cluster holds.

mod selection;

use std::{collections::HashMap, sync::Arc};

use self::selection::select;
use crate::{
    cluster::{Inspector, Snapshot},
    config::Config,
    engine::{
        Engine,
        model::{Key, Object, Text},
        reported,
        version::{FullVersion, Version},
        world::World,
    },
    report::{Diagnostic, Report},
};

pub struct Request<'a> {
    /// Empty for all.
    pub namespaces: Vec<Text>,
    pub selector: Option<&'a str>,
    /// Report only what this version would bring.
    pub upgrade_to: Option<FullVersion>,
    /// The report is to be stored. It then needs uids, and is not only for this user's eyes.
    pub is_for_cluster: bool,
}

#[derive(Default)]
pub struct Audit {
    pub report: Report,
    pub objects: Vec<Judged>,
    /// If they were asked for.
    pub uids: HashMap<Key, String>,
}

pub struct Judged {
    pub key: Key,
    owner: Option<Text>,
    /// The KEDA that serves it now.
    pub version: Version,
    /// Whether an operator or the user gave that version.
    pub version_is_known: bool,
}

impl Audit {
    /// Adds that of one cluster, which may have a name.
    pub fn add(
        &mut self,
        Self {
            mut report,
            objects,
            uids,
        }: Self,
        cluster: Option<&str>,
    ) {
        if let Some(name) = cluster {
            for found in report
                .diagnostics
                .iter_mut()
                .chain(&mut report.installation)
            {
                found.clusters.insert(name.into());
                found.identity += &format!(" in {name}");
            }
            report
                .notes
                .iter_mut()
                .for_each(|note| *note = format!("in {name}, {note}"));
        }
        self.report.diagnostics.extend(report.diagnostics);
        self.report.installation.extend(report.installation);
        self.report.notes.extend(report.notes);
        self.report.objects += report.objects;
        self.report.silenced += report.silenced;
        self.objects.extend(objects);
        self.uids.extend(uids);
    }
}

pub async fn run(
    client: kube::Client,
    request: Request<'_>,
    config: &Config,
    engine: &Engine,
) -> anyhow::Result<Audit> {
    let snapshot = Snapshot::take(client.clone(), request.namespaces.clone(), engine).await?;
    let mut objects = snapshot.keda_objects()?;
    let mut audit = Audit::default();
    if request.selector.is_some() || request.is_for_cluster {
        audit.uids = select(&client, &request.namespaces, request.selector).await?;
        objects.retain(|object| audit.uids.contains_key(&object.key));
    }

    let vague = snapshot.map(&objects, |object, world| {
        (request.upgrade_to.is_none() && reported::needs_events(object, world))
            .then(|| object.key.clone())
    });
    let vague = vague.await;
    let inspector = Inspector::new(client, engine.reader.clone());
    let polls = inspector
        .poll_failures(&Vec::from_iter(vague.iter().flatten()))
        .await;
    let gaps = inspector.take_unchecked().into_iter();
    (audit.report.notes)
        .extend(gaps.map(|gap| format!("why triggers fail is unchecked, for want of {gap}")));

    let judge = |object: &Arc<Object>, world: &dyn World| {
        let judgement = match request.upgrade_to {
            Some(version) => engine.judge_upgrade(object, world, version),
            None => {
                let mut judgement = engine.judge(object, world);
                let failure = reported::finding(object, world, &judgement.findings, &polls);
                judgement.findings.extend(failure);
                judgement
            }
        };
        let keda = &judgement.resolved.keda;
        let judged = Judged {
            key: object.key.clone(),
            owner: config.owner(object, world),
            version: keda.version,
            version_is_known: keda.version_is_known,
        };
        let silenced = config.policy.count_silenced(object, &judgement.findings);
        (
            judged,
            config.policy.grade(object, judgement.findings),
            silenced,
        )
    };
    for (judged, findings, silenced) in snapshot.map(&objects, judge).await {
        audit.report.silenced += silenced;
        for mut finding in findings {
            finding.reveal(|_| !request.is_for_cluster);
            let mut found = Diagnostic::new(judged.key.clone(), finding);
            found.owner = judged.owner.clone();
            audit.report.diagnostics.push(found);
        }
        audit.objects.push(judged);
    }
    if request.upgrade_to.is_none() {
        let of_installation = snapshot
            .judge(|world| engine.judge_installation(world))
            .await;
        for (operator, finding) in of_installation {
            let graded = config.policy.leveled(vec![finding]);
            audit
                .report
                .installation
                .extend(graded.map(|finding| Diagnostic::at(operator.clone(), finding, None)));
        }
    }
    audit.report.objects = objects.len();
    let versions = audit
        .objects
        .iter()
        .map(|own| (own.version, own.version_is_known));
    let why = "you cannot read the version of KEDA's operator; give it with --keda-version";
    audit.report.note_assumed(versions, why);
    Ok(audit)
}
