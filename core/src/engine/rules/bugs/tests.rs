use std::collections::BTreeMap;

use serde::Deserialize;

use crate::engine::{
    Engine,
    catalog::{Harm, bugs_of},
    finding::{Finding, Severity},
    index::Index,
    testing::{
        TRIGGER, authentication, deployment, document, findings, objects, scaled_job, scaled_object,
    },
    version::{FullVersion, Version},
    world::Files,
};

/// An entry of `core/tests/bugs.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    has: Vec<String>,
    lacks: Vec<String>,
    #[serde(default)]
    meets: Vec<Sketch>,
    #[serde(default)]
    spares: Vec<Sketch>,
}

/// Each is the inside of a flow map.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sketch {
    job: bool,
    annotations: String,
    target: String,
    spec: String,
    trigger: Option<String>,
    authentication: String,
    /// Parameters that the authentication takes from a Secret.
    secret: BTreeMap<String, String>,
}

impl Sketch {
    fn yaml(&self) -> String {
        let references = self
            .secret
            .keys()
            .map(|key| format!("{{parameter: {key}, name: keys, key: {key}}},"));
        let references = format!(
            "secretTargetRef: [{}], {}",
            String::from_iter(references),
            self.authentication
        );
        let trigger = self.trigger.as_deref().unwrap_or(TRIGGER);
        let spec = format!(
            "triggers: [{{authenticationRef: {{name: auth}}, {trigger}}}], {}",
            self.spec
        );
        let object = if self.job {
            scaled_job("name: a", &spec)
        } else {
            scaled_object(&spec)
        };
        [
            document(
                "v1",
                "Secret",
                "name: keys",
                &format!("stringData: {}", serde_json::json!(self.secret)),
            ),
            authentication(&references),
            deployment("containers: [{name: a, env: [{name: QUEUE, value: jobs}]}]"),
            object
                .replace(
                    "metadata: {name: worker",
                    &format!(
                        "metadata: {{annotations: {{{}}}, name: worker",
                        self.annotations
                    ),
                )
                .replace(
                    "Ref: {name: worker",
                    &format!("Ref: {{name: worker, {}", self.target),
                ),
        ]
        .concat()
    }
}

fn rows() -> BTreeMap<String, Row> {
    serde_saphyr::from_str(include_str!("../../../../tests/bugs.yaml")).unwrap()
}

fn finding(id: &str, yaml: &str, version: Option<&str>) -> Option<Finding> {
    findings(yaml, version)
        .into_iter()
        .find(|finding| finding.rule.id == "known-bug" && finding.subject == id)
}

fn operator(image: &str, args: &str) -> String {
    let pod = format!(
        "spec: {{template: {{spec: {{containers: [{{name: a, image: '{image}', args: [{args}]}}]}}}}}}"
    );
    document(
        "apps/v1",
        "Deployment",
        "name: keda-operator, namespace: keda",
        &pod,
    )
}

#[test]
fn each_bug_is_found_on_one_side_of_its_fix_and_only_where_its_condition_holds() {
    for (id, row) in rows() {
        for (versions, is_affected) in [(&row.has, true), (&row.lacks, false)] {
            for version in versions {
                let bug = bugs_of(version.parse().unwrap()).find(|bug| bug.id == id);
                assert_eq!(bug.is_some(), is_affected, "{id} in {version}");
                let severity = bug.map(|bug| match bug.harm {
                    Harm::Stops => Severity::Error,
                    Harm::Rare => Severity::Note,
                    _ => Severity::Warning,
                });
                for sketch in &row.meets {
                    let found = finding(&id, &sketch.yaml(), Some(version));
                    assert_eq!(
                        found.map(|found| found.severity),
                        severity,
                        "{id} in {version}: {}",
                        sketch.yaml()
                    );
                }
                for sketch in &row.spares {
                    assert!(
                        finding(&id, &sketch.yaml(), Some(version)).is_none(),
                        "{id}: {}",
                        sketch.yaml()
                    );
                }
            }
        }
    }
}

#[test]
fn every_bug_has_its_tests() {
    let rows = rows();
    let versions = (12..=30).flat_map(|minor| [format!("2.{minor}.0"), format!("2.{minor}")]);
    for bug in versions.flat_map(|version| bugs_of(version.parse().unwrap())) {
        let row = rows.get(bug.id).expect(bug.id);
        assert!(
            bug.harm == Harm::Vulnerability || !(row.meets.is_empty() || row.spares.is_empty()),
            "{}",
            bug.id
        );
        assert!(
            bug.fixed
                .iter()
                .all(|fix| row.lacks.contains(&fix.to_string())),
            "{}",
            bug.id
        );
    }
}

#[test]
fn a_bug_is_an_error_only_in_a_release_that_is_known_exactly() {
    let id = "sqs-queue-from-variable";
    let object = rows()[id].meets[0].yaml();
    for (images, expected) in [
        (&["keda:2.17.0"][..], Some(Severity::Error)),
        (&["keda:v2.17.0@sha256:00"], Some(Severity::Error)),
        (&["keda:2.17.0-3"], Some(Severity::Warning)),
        (&["keda:2.17.1"], None),
        (&["keda:2.17"], None),
        (&[], None),
    ] {
        let yaml = String::from_iter(images.iter().map(|image| operator(image, ""))) + &object;
        assert_eq!(
            finding(id, &yaml, None).map(|found| found.severity),
            expected,
            "{images:?}"
        );
    }
    let found = finding(id, &(operator("keda:2.17.0", "") + &object), None).unwrap();
    assert_eq!(found.depends_on.unwrap().name, "keda-operator");
    assert_eq!(
        found.path.to_string(),
        "spec.triggers[0].metadata.queueURLFromEnv"
    );
    assert!(
        found
            .help
            .starts_with("set `queueURL`, or upgrade to KEDA 2.17.1 (https://")
    );

    let id = "key-password-without-pem";
    for version in [None, Some("2.21.9"), Some("2.22")] {
        assert!(
            !finding(id, &rows()[id].meets[0].yaml(), version)
                .unwrap()
                .is_error()
        );
    }
}

#[test]
fn the_installation_has_its_own_findings_and_no_object_repeats_them() {
    let legacy = "--service-account-token-mode, legacy";
    for (image, args, expected) in [
        ("keda:2.18.2", "", &["CVE-2026-77524", "CVE-2025-68476"][..]),
        ("keda:2.20.2", "", &["CVE-2026-77524"]),
        ("keda:2.21.0", "", &[]),
        ("keda:2.21.0", legacy, &["CVE-2026-77524 in legacy mode"]),
        ("keda:2.99.0", "", &["2.99"]),
        ("keda:main", "", &[]),
    ] {
        let yaml = operator(image, args) + &Sketch::default().yaml();
        let index: Index = objects(&yaml).into_iter().collect();
        let found = Engine::default().judge_installation(&Files {
            index: &index,
            complete: true,
        });
        assert_eq!(
            Vec::from_iter(found.iter().map(|(_, finding)| &finding.subject)),
            expected,
            "{image}"
        );
        assert!(!format!("{:?}", findings(&yaml, None)).contains("CVE"));
    }
    assert!(!FullVersion::from(Version::NEWEST).is_past_catalog());
}
