//! `audit` and `check` against a cluster.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Outcome, Proxy, Tool, eventually, shared},
    verdicts::rules::namespace_with,
};

const AS_THE_WEBHOOK: [&str; 4] = ["--keda-version", "2.20", "--output", "json"];

fn rules(outcome: &Outcome) -> Vec<String> {
    let findings = outcome.json()["findings"].take();
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn check_and_the_webhook_give_the_same_findings() {
    let env = json!({"env": [{"name": "URL", "value": "amqp://a.b"}], "envFrom": [{"configMapRef": {"name": "gone"}}]});
    let around = [
        deployment("worker", env),
        secret("broker", "uri"),
        authentication("auth", "broker"),
        authentication("empty", "none"),
    ];
    let namespace = namespace_with(around.clone());
    let triggers = [
        trigger_using("auth"),
        trigger_using("auht"),
        trigger_using("empty"),
        queue_trigger().with(json!({"metadata": {"hostFromEnv": "URL", "value": "many", "metricName": "x", "vhost": "x", "colour": "red"}})),
        json!({"type": "cpu", "metricType": "Utilization", "metadata": {"value": "70"}}),
        json!({"type": "promethues", "metadata": {}}),
    ];
    let scaled = scaled_object("worker", triggers)
        .with(json!({"spec": {"minReplicaCount": 1, "cooldownPeriod": 1}}));

    let files = stream(around.into_iter().chain([scaled.clone()]));
    let checked = namespace
        .scaleguard(&["check", "--complete", "-n", &namespace.name, "-"])
        .args(AS_THE_WEBHOOK)
        .stdin(&files)
        .run()
        .json();
    let findings = checked["findings"]
        .as_array()
        .unwrap()
        .iter()
        // The webhook keeps notes to itself.
        .filter(|finding| finding["kind"] == "ScaledObject" && finding["severity"] != "note");
    let describe = |finding: &Value| {
        ["severity", "path", "message", "rule"]
            .map(|field| finding[field].as_str().unwrap().to_owned())
            .join(" | ")
    };
    let from_files: BTreeSet<_> = findings.map(describe).collect();

    let stderr = namespace.apply(&stream([scaled])).denied().stderr;
    let admitted = stderr.lines().filter_map(|line| {
        let (severity, rest) = line
            .strip_prefix("- ")
            .map(|rest| ("error", rest))
            .or(line.strip_prefix("Warning: ").map(|rest| ("warning", rest)))?;
        let (path, rest) = rest.split_once(": ")?;
        let (text, rule) = rest.trim_end_matches(']').rsplit_once(" [")?;
        Some(
            [
                severity,
                path,
                text.split("; fix: ").next()?,
                rule.trim_start_matches("scaleguard "),
            ]
            .join(" | "),
        )
    });
    assert_eq!(admitted.collect::<BTreeSet<_>>(), from_files);
    assert!(from_files.len() >= 9, "{from_files:#?}");
}

#[test]
fn check_lays_the_files_over_the_cluster() {
    let namespace = namespace_with([deployment("worker", json!({})), secret("stored", "url")]);
    let elsewhere = namespace_with([secret("misplaced", "url")]);
    let check = |secret| {
        let files = stream([worker(), authentication("auth", secret)]);
        namespace
            .scaleguard(&["check", "--cluster", "-n", &namespace.name, "-"])
            .args(AS_THE_WEBHOOK)
            .stdin(&files)
            .run()
    };
    assert_eq!(check("stored").ok().json()["findings"], json!([]));
    assert_eq!(
        check("misplaced")
            .says(&format!(r#"in namespace \"{}\", where"#, elsewhere.name))
            .code,
        Some(1)
    );
    assert_eq!(
        namespace
            .kubectl(&["get", "so,ta", "-o", "name"])
            .ok()
            .stdout,
        ""
    );
}

#[test]
fn check_reads_a_cluster_once_for_all_units_and_takes_its_context_from_the_configuration() {
    let (namespace, api_server) = (namespace_with(dependencies()), &shared().cluster.api_server);
    let proxy = Proxy::start(api_server);
    let kubeconfig = api_server.kubeconfig(proxy.address, &api_server.admin_token, &namespace.name);
    let folder = tempfile::tempdir().unwrap();
    let check = |units: usize| {
        for unit in (0..units).map(|number| folder.path().join(number.to_string())) {
            fs::create_dir_all(&unit).unwrap();
            fs::write(unit.join("a.yaml"), worker().to_string()).unwrap();
            fs::write(unit.join("kustomization.yaml"), "resources: [a.yaml]").unwrap();
        }
        let check =
            namespace.scaleguard(&["check", "--cluster", "-n", &namespace.name, "--kubeconfig"]);
        check.args([&kubeconfig, folder.path()]).run()
    };
    let lists = || {
        proxy
            .take_calls()
            .iter()
            .filter(|call| call.contains("/scaledobjects"))
            .count()
    };
    check(1).ok();
    let for_one = lists();
    check(10).ok().says("Checked 10 KEDA objects");
    assert!(for_one > 0 && lists() == for_one);

    fs::write(
        folder.path().join(".scaleguard.yaml"),
        "clusters: {a: {paths: ['0'], context: elsewhere}}",
    )
    .unwrap();
    assert_eq!(check(1).says("elsewhere").code, Some(2));
}

#[test]
fn check_judges_the_stored_objects_that_the_files_touch() {
    let namespace = namespace_with([
        deployment("worker", json!({})),
        secret("stored", "url"),
        authentication("auth", "stored"),
        worker(),
    ]);
    let check = |file: Value| {
        let check = namespace.scaleguard(&["check", "--cluster", "-n", &namespace.name, "-"]);
        check.args(AS_THE_WEBHOOK).stdin(&file.to_string()).run()
    };
    assert_eq!(rules(&check(secret("stored", "url")).ok()), [""; 0]);
    let renamed = check(secret("stored", "address"));
    assert!(
        renamed.code == Some(1) && rules(&renamed).contains(&"auth-key-missing".into()),
        "{}",
        renamed.stdout
    );
}

#[test]
fn check_warns_when_the_files_take_a_stored_objects_password() {
    let login = |parameters: &[&str]| {
        let mut login = authentication("auth", "stored");
        let entry = |name| json!({"parameter": name, "name": "stored", "key": "url"});
        login["spec"]["secretTargetRef"] = parameters.iter().map(entry).collect();
        login
    };
    let mut user = worker();
    user["spec"]["triggers"][0]["type"] = "redis".into();
    user["spec"]["triggers"][0]["metadata"] =
        json!({"address": "redis.example.com:6379", "listName": "a"});
    let namespace = namespace_with([
        deployment("worker", json!({})),
        secret("stored", "url"),
        login(&["username", "password"]),
        user,
    ]);
    let check = namespace.scaleguard(&["check", "--cluster", "-n", &namespace.name, "-"]);
    let check = check
        .args(AS_THE_WEBHOOK)
        .stdin(&login(&["username"]).to_string());
    assert_eq!(rules(&check.ok()), ["credential-removed"]);
}

#[test]
fn diff_takes_what_git_no_longer_has_for_deleted_from_the_cluster() {
    let (cluster, platform, team) = (
        &shared().cluster,
        namespace_with([]),
        namespace_with([deployment("worker", json!({}))]),
    );
    let mut common = json!({
        "apiVersion": "keda.sh/v1alpha1", "kind": "ClusterTriggerAuthentication", "metadata": {"name": platform.name},
        "spec": {"secretTargetRef": [{"parameter": "host", "name": "common", "key": "url"}]},
    });
    let mut user = worker();
    user["spec"]["triggers"][0]["authenticationRef"] =
        json!({"kind": "ClusterTriggerAuthentication", "name": platform.name});
    cluster.api(
        &format!("POST /api/v1/namespaces/{}/secrets", platform.name),
        &secret("common", "url"),
    );
    platform
        .kubectl(&["apply", "-f", "-"])
        .stdin(&common.to_string())
        .ok();
    user["metadata"]["annotations"] = json!({"scaleguard.io/ignore": "auth-source-not-found"});
    team.kubectl(&["apply", "-f", "-"])
        .stdin(&user.to_string())
        .ok();

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("auth.json");
    fs::write(&file, common.to_string()).unwrap();
    for command in [
        "init",
        "add auth.json",
        "-c user.name=test -c user.email=test@example.com commit --message=test",
    ] {
        Tool::new("git")
            .args(["-C"])
            .args([folder.path()])
            .args(command.split(' '))
            .ok();
    }
    let diff = || {
        let diff = platform.scaleguard(&[
            "diff",
            "HEAD",
            "--cluster",
            "--keda-namespace",
            &platform.name,
        ]);
        diff.args(AS_THE_WEBHOOK).args([folder.path()]).run()
    };
    assert_eq!(rules(&diff().ok()), [""; 0]);
    common["spec"]["secretTargetRef"][0]["parameter"] = json!("password");
    fs::write(&file, common.to_string()).unwrap();
    assert!(rules(&diff().says(&team.name)).contains(&"missing-parameter".into()));
    fs::remove_file(&file).unwrap();
    let deleted = diff();
    assert_eq!(
        (deleted.code, rules(&deleted)),
        (Some(1), vec!["auth-not-found".into()])
    );
}

#[test]
fn audit_reports_what_is_stored_in_the_chosen_namespaces() {
    let cluster = &shared().cluster;
    let sound = namespace_with(dependencies().into_iter().chain([worker()]));
    let broken = namespace_with(dependencies().into_iter().chain([worker()]));
    cluster.delete(&broken.name, &authentication("auth", ""));
    let audit = |flags: &[&str]| {
        sound
            .scaleguard(&["audit"])
            .args(flags)
            .args(AS_THE_WEBHOOK)
            .run()
    };

    assert!(rules(&audit(&[]).ok()).is_empty());
    let chosen = audit(&["-n", &sound.name, "-n", &broken.name]);
    assert_eq!(
        (chosen.code, rules(&chosen)),
        (Some(1), vec!["auth-not-found".to_owned()])
    );
    audit(&["-A", "--context", "test"])
        .says(&format!(r#""{}""#, broken.name))
        .omits(PASSWORD);
    assert_eq!(
        audit(&["--kubeconfig", broken.kubeconfig.to_str().unwrap()]).code,
        Some(1)
    );
    assert_eq!(
        audit(&["-n", "nowhere"]).says("there is no namespace").code,
        Some(2)
    );
    assert_eq!(
        audit(&["--context", "nowhere"])
            .says("cannot find a cluster")
            .code,
        Some(2)
    );
    assert_eq!(
        Tool::new(env!("CARGO_BIN_EXE_scaleguard"))
            .args(["audit"])
            .run()
            .code,
        Some(2)
    );
}

#[test]
fn audit_reads_past_the_first_page() {
    let cluster = &shared().cluster;
    let account = |name: String| json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}});
    let namespace = namespace_with(
        (0..500)
            .map(|number| account(format!("a-{number}")))
            .chain([account("last".into())]),
    );
    let token = |account| json!({"parameter": "bearerToken", "serviceAccountName": account});
    cluster.create(
        &namespace.name,
        [keda(
            "TriggerAuthentication",
            "auth",
            json!({"boundServiceAccountToken": [token("last"), token("none")]}),
        )],
    );
    let report = namespace.scaleguard(&["audit"]).args(AS_THE_WEBHOOK).ok();
    assert_eq!(
        rules(&report.says(r#"\"none\""#)),
        ["auth-source-not-found"]
    );
}

#[test]
fn audit_as_a_limited_user_says_what_it_could_not_see() {
    let cluster = &shared().cluster;
    let namespace = namespace_with(dependencies().into_iter().chain([worker()]));
    namespace
        .kubectl(&["create", "serviceaccount", "reader"])
        .ok();
    let token = namespace
        .kubectl(&["create", "token", "reader"])
        .ok()
        .stdout;
    let kubeconfig =
        cluster
            .api_server
            .kubeconfig(cluster.api_server.address, token.trim(), &namespace.name);
    let audit = || {
        namespace
            .scaleguard(&["audit"])
            .args(AS_THE_WEBHOOK)
            .env("KUBECONFIG", &kubeconfig)
            .run()
    };
    assert_eq!(audit().says("you may not list ScaledObject").code, Some(2));

    namespace
        .kubectl(&[
            "create",
            "role",
            "reader",
            "--verb=get,list",
            "--resource=scaledobjects,scaledjobs,triggerauthentications,deployments,statefulsets,hpa",
        ])
        .ok();
    namespace
        .kubectl(&[
            "create",
            "rolebinding",
            "reader",
            "--role=reader",
            &format!("--serviceaccount={}:reader", namespace.name),
        ])
        .ok();
    eventually("the grant is in force", || audit().succeeded());
    assert_eq!(
        rules(&audit().says(r#"Secret \"broker\""#)),
        ["unchecked"; 2]
    );
}
