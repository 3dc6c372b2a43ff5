//! `diff`, on real Git repositories.

use serde_json::json;

use super::*;

const SCALING: &str = "apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders}
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 1
  maxReplicaCount: 40
  triggers:
    - type: redis
      authenticationRef: {name: broker}
      metadata: {addressFromEnv: BROKER, listName: orders, listLength: '10'}
    - {type: cpu, metricType: Utilization, metadata: {value: '70'}}
";
const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  template:
    spec:
      containers:
        - name: main
          image: worker
          env: [{name: BROKER, value: 'redis.example.com:6379'}]
          resources: {requests: {cpu: 100m}}
";
const BROKER: &str = "apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: broker}
spec:
  secretTargetRef: [{parameter: password, name: login, key: password}]
";
const EXTERNAL_SECRET: &str = "apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: login}
spec:
  data: [{secretKey: password, remoteRef: {key: a}}]
";
const HPA: &str = "apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: old}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}, maxReplicas: 3}
";

fn shop() -> Project {
    let project = repository().with(
        "clusters/live/app.yaml",
        flux("app", "./app", "  targetNamespace: shop\n"),
    );
    let files = [
        ("scaling", SCALING),
        ("deployment", DEPLOYMENT),
        ("auth", BROKER),
        ("secret", EXTERNAL_SECRET),
    ];
    files
        .iter()
        .fold(project, |project, (name, text)| {
            project.with(&format!("app/{name}.yaml"), text)
        })
        .committed()
}

impl Project {
    fn committed(self) -> Self {
        self.tool("git init --quiet");
        self.tool("git add --all");
        self.tool("git -c user.name=test -c user.email=test@example.com -c commit.gpgSign=false commit --quiet --message=test");
        self
    }

    #[track_caller]
    fn edited(self, name: &str, old: &str, new: &str) -> Self {
        let text = self.read(name);
        assert!(text.contains(old), "{old}");
        self.with(name, text.replace(old, new))
    }

    fn without(self, name: &str) -> Self {
        self.tool(&format!("rm -r {name}"));
        self
    }

    /// The severity and rule of each new error and warning, and every effect.
    #[track_caller]
    fn diff(&self) -> (Vec<String>, Vec<String>) {
        let outcome = self.run("diff HEAD --keda-version 2.20 --output json");
        let report = outcome.json();
        let faults = Vec::from_iter(
            faults(&report)
                .iter()
                .map(|fault| fault.rsplit_once(' ').unwrap().0.to_owned()),
        );
        assert_eq!(
            outcome.code,
            i32::from(faults.iter().any(|fault| fault.starts_with("error")))
        );
        let effects = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|change| change["effects"].as_array().unwrap());
        (
            faults,
            effects
                .map(|effect| effect.as_str().unwrap().to_owned())
                .collect(),
        )
    }
}

#[test]
fn a_change_that_breaks_an_object_is_an_error_wherever_it_is_made() {
    let deployment = |old, new| shop().edited("app/deployment.yaml", old, new);
    let named = shop()
        .edited(
            "app/scaling.yaml",
            "{name: worker}",
            "{name: worker, envSourceContainerName: main}",
        )
        .committed();
    for (project, rule) in [
        (shop().without("app/secret.yaml"), "auth-source-not-found"),
        (shop().without("app/auth.yaml"), "auth-not-found"),
        (
            shop().edited("app/secret.yaml", "secretKey: password", "secretKey: pass"),
            "auth-key-missing",
        ),
        (
            deployment("name: worker", "name: processor"),
            "target-not-found",
        ),
        (
            deployment("name: BROKER", "name: QUEUE"),
            "env-variable-missing",
        ),
        (
            named.edited("app/deployment.yaml", "name: main", "name: app"),
            "env-container-not-found",
        ),
        (shop().with("app/hpa.yaml", HPA), "target-already-scaled"),
    ] {
        let (faults, effects) = project.diff();
        assert!(
            faults.contains(&format!("error {rule}")) && effects.is_empty(),
            "{rule}: {faults:?} {effects:?}"
        );
    }
    // A LimitRange that is not in the files may give the request.
    assert_eq!(
        deployment("cpu: 100m", "memory: 1Gi").diff().0,
        ["warning resource-requests-missing"]
    );
}

#[test]
fn removing_a_password_warns_although_keda_can_do_without_it() {
    let password = "{parameter: password, name: login, key: password}";
    let username = password.replacen("password", "username", 1);
    let both = format!("{password}, {username}");
    let project = shop().edited("app/auth.yaml", password, &both);
    assert_eq!(project.diff().0, [""; 0]);
    let project = project
        .committed()
        .edited("app/auth.yaml", &both, &username);
    assert_eq!(project.diff().0, ["warning credential-removed"]);
}

#[test]
fn a_valid_change_has_no_finding() {
    let renamed_key = shop()
        .edited("app/secret.yaml", "secretKey: password", "secretKey: pass")
        .edited("app/auth.yaml", "key: password", "key: pass");
    let with_hpa = || shop().without("app/scaling.yaml").with("app/hpa.yaml", HPA);
    let sealed = "apiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\nmetadata: {name: login}\nspec: {encryptedData: {password: a}}\n";
    for (project, expected) in [
        (renamed_key, &[][..]),
        (shop().with("app/secret.yaml", sealed), &[]),
        (
            shop().edited("app/scaling.yaml", "{name: orders}", "{name: queue}"),
            &[],
        ),
        (
            with_hpa()
                .committed()
                .without("app/hpa.yaml")
                .with("app/scaling.yaml", SCALING),
            &["scales Deployment \"worker\", from 1 to 40"],
        ),
        (
            with_hpa(),
            &["HorizontalPodAutoscaler \"old\" scales Deployment \"worker\" now"],
        ),
        (
            shop().without("app/scaling.yaml"),
            &["Deployment \"worker\" is no longer autoscaled"],
        ),
        (
            shop().without("app").without("clusters"),
            &["Deployment \"worker\" is removed with it"],
        ),
    ] {
        let (faults, effects) = project.diff();
        assert_eq!(
            (faults, effects),
            (
                vec![],
                Vec::from_iter(expected.iter().map(|effect| effect.to_string()))
            )
        );
    }
}

#[test]
fn an_old_fault_stays_quiet_until_it_spreads() {
    let project = shop()
        .edited("app/scaling.yaml", "listName", "metricName: a, listNmae")
        .with("app/broken.yaml", "kind: ScaledObject\napiVersion: [\n")
        .committed();
    assert_eq!(project.run("check .").code, 1);
    let project = project.edited("app/scaling.yaml", "{name: orders}", "{name: queue}");
    project.tool("git mv clusters/live clusters/production");
    assert_eq!(project.diff(), (vec![], vec![]));

    let project = shop()
        .edited("app/scaling.yaml", "listName", "listNmae")
        .committed();
    let report = project
        .with("clusters/new/app.yaml", flux("app", "./app", ""))
        .run("diff HEAD --output json")
        .json();
    assert_eq!(report["findings"][0]["clusters"], json!(["clusters/new"]));
    assert_eq!(report["changes"][0]["change"], "added");
}

#[test]
fn what_changes_in_scaling_is_said() {
    let cron = "    - {type: cron, name: day, metadata: {timezone: UTC, start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: '6'}}\n";
    let project = shop()
        .with(
            "app/scaling.yaml",
            SCALING.replace(
                "  triggers:\n",
                &format!("  fallback: {{failureThreshold: 3, replicas: 5}}\n  triggers:\n{cron}"),
            ),
        )
        .committed();
    let original = project.read("app/scaling.yaml");
    let slower = "  advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 900}}}}\n  triggers:";
    for (old, new, effect) in [
        (
            "maxReplicaCount: 40",
            "maxReplicaCount: 16",
            "maximum: 40 → 16",
        ),
        (
            "listLength: '10'",
            "listLength: '100'",
            "replicas with \"redis\" at 400: 40 → 4",
        ),
        (
            "listName: orders",
            "listName: other",
            "\"redis\" may read another value, with another \"listName\"",
        ),
        (
            "replicas: 5",
            "replicas: 0",
            "when a trigger fails: 5 replicas after 3 failures → 0 replicas after 3 failures",
        ),
        (
            "start: 0 8 * * *, end: 0 18",
            "start: 0 18 * * *, end: 0 8",
            "replicas by the schedule on ",
        ),
        ("  triggers:", slower, "time to scale down: 5m"),
        (
            "{name: orders}",
            "{name: orders, annotations: {autoscaling.keda.sh/paused-replicas: '2'}}",
            "paused: no → at 2",
        ),
        (cron, "", "the trigger \"day\" is removed"),
    ] {
        fs::write(project.path("app/scaling.yaml"), original.replace(old, new)).unwrap();
        let effects = project.diff().1;
        assert!(
            effects.iter().any(|own| own.starts_with(effect)),
            "{effect}: {effects:#?}"
        );
    }
}

#[test]
fn a_formula_is_compared_by_the_counts_that_it_gives() {
    let formula = VALID.replace("  triggers:\n    - type", "  advanced: {scalingModifiers: {formula: queue, target: '5'}}\n  triggers:\n    - name: queue\n      type");
    let project = repository()
        .with("a.yaml", formula + WORKLOAD)
        .committed()
        .edited("a.yaml", "formula: queue", "formula: queue / 10");
    assert_eq!(
        project.diff().1,
        ["replicas with \"queue\" at 500: 100 → 10"]
    );
}

#[test]
fn text_and_markdown() {
    let project = shop()
        .without("app/secret.yaml")
        .edited("app/scaling.yaml", "40", "16");
    let project = project.with(
        "app/a|b.yaml",
        VALID.replace("worker", "other").replace(
            "prometheus\n",
            "'@all [a](http://b.example) <img> `c`|*d*'\n",
        ),
    );
    insta::assert_snapshot!(
        ["text", "markdown"]
            .map(|format| project
                .run(&format!("diff HEAD --keda-version 2.20 -o {format}"))
                .transcript())
            .join("\n\n")
    );
}

#[test]
fn what_git_does_not_hold_is_taken_to_be_unchanged() {
    let description = "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: worker, version: 1.0.0, repository: 'https://example.invalid'}]\n";
    let project = repository()
        .with_chart()
        .with("shop/Chart.yaml", description)
        .with("shop/values.yaml", "worker: {scaling: {limit: many}}\n");
    project.tool("helm package chart --destination shop/charts");
    let project = project
        .without("chart")
        .with(".gitignore", "*.tgz\n")
        .committed();
    assert_eq!(project.run("check .").code, 1);
    assert_eq!(project.diff(), (vec![], vec![]));
}

#[test]
fn the_checkout_is_the_same_afterwards_and_after_a_signal() {
    let project = shop().edited("app/scaling.yaml", "40", "16");
    project.tool("git add app/scaling.yaml");
    let marker = Project::new();
    let kustomize = project.tool("which kustomize");
    let script = format!(
        "[ -e {0} ] && grep -q 'Count: 40' \"$2/scaling.yaml\" && kill -INT $PPID && sleep 600\nexec {1} \"$@\"",
        marker.path("stop").display(),
        kustomize.trim()
    );
    let project = project
        .edited("app/scaling.yaml", "16", "12")
        .with_program("kustomize", &script);
    let state = || {
        let files = ignore::WalkBuilder::new(project.path(""))
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .build();
        Vec::from_iter(
            files
                .map(|entry| entry.unwrap().into_path())
                .map(|path| (fs::read(&path).ok(), path)),
        )
    };
    let before = state();
    for code in [0, 130] {
        let temporary = Project::new();
        let output = project
            .command("diff HEAD")
            .env("TMPDIR", temporary.path(""))
            .output()
            .unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(state() == before && fs::read_dir(temporary.path("")).unwrap().count() == 0);
        fs::write(marker.path("stop"), "").unwrap();
    }
}

#[test]
fn a_shallow_clone_is_told_the_command_that_fetches_the_revision() {
    let origin = shop();
    origin.tool("git branch base");
    let origin = origin.edited("app/scaling.yaml", "40", "16").committed();
    let mut clone = Project::new();
    clone.search_path = env::var_os("PATH");
    clone.tool(&format!(
        "git clone --quiet --depth=1 file://{} .",
        origin.path("").display()
    ));
    for revision in ["origin/base", "HEAD~1"] {
        let outcome = clone.run(&format!("diff {revision}"));
        assert!(
            outcome.code == 2 && outcome.stderr.contains("shallow"),
            "{}",
            outcome.transcript()
        );
        clone.tool(outcome.stderr.split('`').nth(1).unwrap());
        assert!(
            clone
                .run(&format!("diff {revision}"))
                .stdout
                .contains("maximum: 40 → 16")
        );
    }
    assert_eq!(
        [
            clone.run("diff HEAD absent").code,
            Project::new().run("diff HEAD").code
        ],
        [2, 2]
    );
}
