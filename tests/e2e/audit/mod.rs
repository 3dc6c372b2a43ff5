//! `audit` on many objects: its summary, its selector, its upgrade report and its PolicyReports.

use std::{collections::BTreeSet, fs, sync::LazyLock};

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Fault, Namespace, Outcome, Proxy, Tool, eventually, scratch, shared},
};

/// With no webhook, so that it stores anything, and with a KEDA 2.14.
fn cluster() -> &'static Cluster {
    static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
        let cluster = Cluster::empty(&[]);
        cluster.install_crds();
        cluster.create("keda", [operator("2.14.1", json!([]))]);
        cluster
    });
    &CLUSTER
}

/// A namespace with a ScaledObject and a Deployment for each name and trigger.
fn namespace_with<'a>(objects: impl IntoIterator<Item = (&'a str, Value)>) -> Namespace {
    let namespace = cluster().namespace();
    for (name, trigger) in objects {
        let labels = json!({"app": name});
        let selector = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}});
        let workload = deployment(name, json!({"resources": {"requests": {"cpu": "1"}}}));
        let scaled = scaled_object(name, [trigger])
            .with(json!({"metadata": {"labels": labels}, "spec": {"minReplicaCount": 1}}));
        cluster().create(
            &namespace.name,
            [workload.with(json!({"spec": selector})), scaled],
        );
    }
    namespace
}

/// The operator is old and has no metrics API, so these tests leave out what is said of that.
fn audit(namespace: &Namespace, flags: &[&str]) -> Outcome {
    audit_with(namespace, "", flags)
}

fn audit_with(namespace: &Namespace, settings: &str, flags: &[&str]) -> Outcome {
    let config = scratch().join("config.yaml");
    fs::write(
        &config,
        format!("rules: {{metrics-api-unavailable: 'off', vulnerable-keda: 'off'}}\n{settings}"),
    )
    .unwrap();
    let tool = namespace.scaleguard(&["audit", "--config", config.to_str().unwrap()]);
    tool.args(flags).run()
}

/// Each as `name rule`.
fn findings(outcome: &Outcome) -> BTreeSet<String> {
    let findings = outcome.json()["findings"].take();
    let describe = |finding: &Value| {
        ["name", "rule"]
            .map(|field| finding[field].as_str().unwrap())
            .join(" ")
    };
    findings.as_array().unwrap().iter().map(describe).collect()
}

fn set<const N: usize>(items: [&str; N]) -> BTreeSet<String> {
    items.map(String::from).into()
}

#[test]
fn text_opens_with_a_summary_and_says_each_message_once() {
    let names = Vec::from_iter((0..30).map(|number| format!("worker-{number}")));
    let stray = plain_trigger().with(json!({"metadata": {"colour": "red"}}));
    let many = names.iter().map(|name| (name.as_str(), stray.clone()));
    let namespace = namespace_with(many.chain([("lost", trigger_using("gone"))]));

    let outcome = audit(&namespace, &[]);
    let lines = outcome
        .stdout
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    assert_eq!(
        Vec::from_iter(lines.take(5)),
        [
            "Checked 31 KEDA objects: 1 error, 30 warnings.",
            "",
            "IMPACT RULE SEVERITY OBJECTS NAMESPACES",
            "broken auth-not-found error 1 1",
            "misbehaves unknown-parameter warning 30 1",
        ]
    );
    assert_eq!(
        outcome.stdout.matches("warning[unknown-parameter]").count(),
        1
    );
    let outcome = outcome
        .says("and 25 more")
        .says("--verbose")
        .omits("assumed");
    assert_eq!(outcome.code, Some(1));
    let verbose = audit(&namespace, &["--verbose"]).omits("more");
    assert_eq!(verbose.stdout.matches("  in: ").count(), 31);
}

#[test]
fn a_selector_chooses_what_is_judged_and_not_what_is_seen() {
    let namespace = namespace_with([
        ("a", trigger_using("auth")),
        ("b", trigger_using("gone")),
        ("c", trigger_using("gone")),
    ]);
    cluster().create(
        &namespace.name,
        [secret("broker", "url"), authentication("auth", "broker")],
    );
    let selected = |selector| audit(&namespace, &["-l", selector, "-o", "json"]);
    assert_eq!(
        findings(&selected("app=a").ok().says("Checked 1 KEDA object")),
        set([])
    );
    assert_eq!(
        findings(&selected("app in (a, b)")),
        set(["b auth-not-found"])
    );
    assert_eq!(
        selected("app in a").says("selector is not valid").code,
        Some(2)
    );
}

#[test]
fn an_expired_exception_is_noted_and_no_longer_applies() {
    let namespace = namespace_with([("a", trigger_using("gone"))]);
    let until = |date| {
        audit_with(
            &namespace,
            &format!("exceptions: [{{rules: [auth-not-found], expires: {date}}}]"),
            &[],
        )
    };
    until("2999-01-01").ok().omits("expired");
    assert_eq!(
        until("2020-01-01").says("expired on 2020-01-01").code,
        Some(1)
    );
}

#[test]
fn the_upgrade_report_has_exactly_what_the_newer_keda_breaks() {
    let cpu = |metadata| json!({"type": "cpu", "metadata": metadata});
    let old_cpu = cpu(json!({"type": "Utilization", "value": "60"}));
    let cron = |replicas| {
        let metadata = json!({"timezone": "Etc/UTC", "start": "0 8 * * *", "end": "0 9 * * *", "desiredReplicas": replicas});
        json!({"type": "cron", "metadata": metadata})
    };
    let shop = namespace_with([
        ("old-cpu", old_cpu.clone()),
        ("old-cpu-too", old_cpu.clone()),
        (
            "new-cpu",
            cpu(json!({"value": "60"})).with(json!({"metricType": "Utilization"})),
        ),
        ("zero-cron", cron("0")),
        ("cron", cron("2")),
        ("broken-already", trigger_using("gone")),
    ]);
    let billing = namespace_with([("other-cpu", old_cpu)]);
    let both = format!("--namespace={},{}", shop.name, billing.name);
    let upgrade = |flags: &[&str]| audit(&shop, &[&[&both, "--upgrade-to"], flags].concat());

    assert_eq!(
        findings(&upgrade(&["2.20", "-o", "json"])),
        set([
            "old-cpu removed-parameter",
            "old-cpu-too removed-parameter",
            "other-cpu removed-parameter",
            "zero-cron invalid-parameter"
        ])
    );
    let text = (upgrade(&["2.20"]).says("from KEDA 2.14 to 2.20 breaks 4 of 7 KEDA objects"))
        .says(&format!(
            "3 objects: 2 in {}, 1 in {}",
            shop.name, billing.name
        ))
        .says("can correct 3 of 4 findings")
        .says("fix: by hand");
    assert_eq!(text.code, Some(1));
    upgrade(&["2.15"]).ok().says("breaks none of 7");
    assert_eq!(
        upgrade(&["2.13"]).says("older than the present").code,
        Some(2)
    );
}

#[test]
fn someone_who_cannot_see_the_operator_is_told_the_version() {
    let namespace = namespace_with([("a", plain_trigger())]);
    let server = &cluster().api_server;
    namespace
        .kubectl(&["create", "serviceaccount", "reader"])
        .ok();
    let account = format!("--serviceaccount={}:reader", namespace.name);
    namespace
        .kubectl(&[
            "create",
            "rolebinding",
            "reader",
            "--clusterrole=cluster-admin",
            &account,
        ])
        .ok();
    let token = namespace
        .kubectl(&["create", "token", "reader"])
        .ok()
        .stdout;
    let kubeconfig = server.kubeconfig(server.address, token.trim(), &namespace.name);
    let audit = |flags: &[&str]| {
        namespace
            .scaleguard(&["audit"])
            .args(flags)
            .env("KUBECONFIG", &kubeconfig)
            .run()
    };

    eventually("the grant is in force", || audit(&[]).succeeded());
    audit(&[]).says("KEDA 2.21 was assumed for 1 object");
    audit(&["-o", "json"]).says("KEDA 2.21 was assumed").json();
    audit(&["--keda-version", "2.14"]).omits("assumed");
    assert_eq!(
        audit(&["--upgrade-to", "2.20"]).says("--keda-version").code,
        Some(2)
    );
}

#[test]
fn policy_reports_are_accepted_by_an_api_server() {
    let cluster = cluster();
    cluster
        .kubectl(&["apply", "-f", "tests/e2e/audit/policy-reports.yaml"])
        .ok();
    cluster
        .kubectl(&[
            "wait",
            "--for=condition=Established",
            "-f",
            "tests/e2e/audit/policy-reports.yaml",
        ])
        .ok();
    let namespace = namespace_with([("sound", plain_trigger()), ("lost", trigger_using("gone"))]);
    let labelled = |object: Value| object.with(json!({"metadata": {"labels": {"app": "lost"}}}));
    let long = labelled(keda(
        "TriggerAuthentication",
        &format!("{}.b", "a".repeat(251)),
        json!({}),
    ));
    cluster.create(&namespace.name, [long]);
    cluster.create(
        "",
        [labelled(keda(
            "ClusterTriggerAuthentication",
            "shared",
            json!({}),
        ))],
    );

    let apply = || {
        let outcome = audit(
            &namespace,
            &["-A", "-l", "app in (sound, lost)", "-o", "policyreport"],
        );
        assert_eq!(outcome.code, Some(1));
        let apply = ["apply", "--server-side", "--validate=strict", "-f", "-"];
        cluster.kubectl(&apply).stdin(&outcome.stdout).run().quiet();
        namespace
            .kubectl(&["get", "policyreports,clusterpolicyreports", "-o", "json"])
            .ok()
            .json()["items"]
            .take()
    };
    apply();
    let reports = apply();
    assert_eq!(reports.as_array().unwrap().len(), 4);
    let of = |name| {
        reports
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["scope"]["name"] == name)
            .unwrap()
    };
    assert_eq!(
        of("sound")["summary"],
        json!({"pass": 1, "fail": 0, "warn": 0, "error": 0, "skip": 0})
    );
    let (lost, stored) = (
        of("lost"),
        cluster.get(&path(&namespace.name, &scaled_object("lost", []))),
    );
    let result = ["policy", "result", "severity"].map(|field| &lost["results"][0][field]);
    assert_eq!(result, ["auth-not-found", "fail", "high"]);
    assert_eq!(
        lost["metadata"]["ownerReferences"][0]["uid"],
        stored["metadata"]["uid"]
    );
}

#[test]
fn check_gives_the_same_upgrade_report_on_files() {
    let old_cpu = json!({"type": "cpu", "metadata": {"type": "Utilization", "value": "60"}});
    let scaled = scaled_object("worker", [old_cpu]).with(json!({"spec": {"minReplicaCount": 1}}));
    let flags = [
        "check",
        "-",
        "--keda-version",
        "2.14",
        "--upgrade-to",
        "2.20",
    ];
    let tool = Tool::new(env!("CARGO_BIN_EXE_scaleguard")).args(flags);
    (tool
        .stdin(&stream([scaled]))
        .run()
        .says("from KEDA 2.14 to 2.20 breaks 1 of 1 KEDA object"))
    .says("1 object: 1 in default")
    .says("`scaleguard fix` does this");
}

#[test]
fn a_list_whose_pages_expire_is_made_again() {
    let names = ["a", "b", "c"];
    let namespace =
        crate::verdicts::rules::namespace_with(names.map(|name| authentication(name, "absent")));
    let api_server = &shared().cluster.api_server;
    let proxy = Proxy::start(api_server);
    proxy.set(Fault::ExpiredPages);
    let kubeconfig = api_server.kubeconfig(proxy.address, &api_server.admin_token, &namespace.name);
    let audit = namespace.scaleguard(&["audit", "--selector=!absent", "--kubeconfig"]);
    audit.args([kubeconfig]).ok().says("Checked 3 KEDA objects");
    assert!(
        proxy
            .take_calls()
            .iter()
            .any(|call| call.contains("continue="))
    );
}

#[test]
fn a_policy_report_names_no_key_of_a_secret() {
    let objects = [
        secret("broker", "stripe-live-key"),
        authentication("auth", "broker"),
    ];
    let namespace = crate::verdicts::rules::namespace_with(objects);
    audit(&namespace, &[]).says("stripe-live-key");
    audit(&namespace, &["-o=policyreport"])
        .says("auth-key-missing")
        .omits("stripe-live-key");
}

#[test]
fn a_renamed_object_does_not_conflict_with_what_its_deployer_prunes() {
    let of = |owner: &str, object: Value| {
        object.with(json!({"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": owner}}}))
    };
    let renamed =
        scaled_object("worker", [plain_trigger()]).with(json!({"metadata": {"name": "renamed"}}));
    for (owner, code) in [("shop", 0), ("platform", 1)] {
        let old = of(owner, scaled_object("worker", [plain_trigger()]));
        let namespace = crate::verdicts::rules::namespace_with([
            of("shop", deployment("worker", json!({}))),
            old,
        ]);
        let check = namespace.scaleguard(&["check", "--cluster", "-n", &namespace.name, "-"]);
        let outcome = check
            .stdin(&stream([deployment("worker", json!({})), renamed.clone()]))
            .run();
        assert_eq!(outcome.says("target-already-scaled").code, Some(code));
    }
}
