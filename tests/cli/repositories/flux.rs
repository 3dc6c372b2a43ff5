use super::*;

fn settings(data: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: settings, namespace: flux-system}}\ndata:\n  {data}\n"
    )
}

const FROM_SETTINGS: &str = "  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}\n";

/// Each value is a trigger type that KEDA lacks, so that the messages show what came out.
#[test]
fn the_findings_are_those_of_what_flux_builds() {
    let forms = [
        "${A}",
        "${UNSET}",
        "${UNSET:=d}",
        "${UNSET=d}",
        "${UNSET:-${A}}",
        "${A:=d}",
        "${A:1:2}",
        "${A:2}",
        "${A/b/x}",
        "${A//b/x}",
        "${A^^}",
        "${A#ab}",
        "${A%cb}",
        "$A",
        "$$A",
    ];
    let triggers = String::from_iter(
        forms
            .iter()
            .map(|form| format!("    - {{type: 'z-{form}-z', metadata: {{}}}}\n")),
    );
    let opted_out = VALID
        .replace(
            "  name: worker\nspec",
            "  name: kept\n  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\nspec",
        )
        .replace("\"5\"", "${A}");
    let additions = "  prune: true\n  targetNamespace: shop\n  namePrefix: a-\n  nameSuffix: -b\n  components: [../../component]\n  \
        postBuild: {substitute: {A: abcb, N: '5'}}\n  patches:\n    - target: {kind: ScaledObject}\n      patch: '- {op: add, path: /spec/pollingIntervall, value: 1}'\n";
    let project = repository()
        .with("apps/shop/deep/worker.yaml", VALID.replace("\"5\"", "\"${N}\"") + &triggers)
        .with("apps/shop/kept/kustomization.yaml", "resources: [kept.yaml]\n")
        .with("apps/shop/kept/kept.yaml", opted_out)
        .with("component/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [auth.yaml]\n")
        .with("component/auth.yaml", AUTHENTICATION.replace("none", "nobody"))
        .with("shop.yaml", flux("shop", "./apps/shop", additions));
    let described = |report: Value| {
        let findings = report["findings"].as_array().unwrap().iter();
        let mut all = Vec::from_iter(findings.map(|found| {
            ["rule", "namespace", "name", "message"].map(|field| found[field].to_string())
        }));
        all.sort();
        // Findings that one variable causes are reported once.
        all.dedup();
        all
    };
    let own = described(project.report("."));
    let built = project.tool(
        "flux build kustomization shop --dry-run --path apps/shop --kustomization-file shop.yaml",
    );
    assert!(own.len() > forms.len(), "{own:#?}");
    assert_eq!(
        own,
        described(project.pipe(&built, "check --output json -").json())
    );
}

#[test]
fn each_cluster_has_its_own_variables_and_objects() {
    let project = repository()
        .with(
            "apps/worker.yaml",
            authenticated().replace("\"5\"", "${LIMIT}.x"),
        )
        .with("auth/auth.yaml", AUTHENTICATION)
        .with("clusters/a/apps.yaml", flux("apps", "apps", FROM_SETTINGS))
        .with("clusters/a/more/auth.yaml", flux("auth", "auth", ""))
        .with(
            "clusters/a/more/settings.yaml",
            flux("settings", "settings", ""),
        )
        .with("settings/settings.yaml", settings("LIMIT: few"))
        .with("clusters/b/apps.yaml", flux("apps", "apps", FROM_SETTINGS));
    // In b the ConfigMap is out of sight, and so the variable is not known.
    let expected = [
        "error auth-not-found apps/worker.yaml:10",
        "error invalid-parameter settings/settings.yaml:5",
    ];
    assert_eq!(project.faults("."), expected);
    assert_eq!(project.faults("clusters/b"), expected[..1]);
}

#[test]
fn a_bootstrapped_cluster_is_followed_through_its_own_patches() {
    let own_patch = "resources: [gotk-sync.yaml]\npatches:\n  - target: {kind: Kustomization}\n    patch: |\n      - op: add\n        path: /spec/postBuild\n        value:\n          substitute: {APP: shop}\n";
    let second = VALID.replace("  name: worker\nspec", "  name: second\nspec");
    let project = repository()
        .with(
            "live/flux-system/gotk-sync.yaml",
            flux("flux-system", "./live", ""),
        )
        .with("live/flux-system/kustomization.yaml", own_patch)
        .with("live/apps.yaml", flux("apps", "./apps/${APP}", ""))
        .with("apps/shop/worker.yaml", valid())
        .with("apps/other/worker.yaml", format!("{second}{WORKLOAD}"));
    assert_eq!(project.faults("."), NONE);
    let found = project.with("live/second.yaml", second).faults(".");
    assert!(
        !found.is_empty()
            && found
                .iter()
                .all(|found| found.starts_with("error target-already-scaled")),
        "{found:?}"
    );
}

#[test]
fn each_cluster_has_its_own_keda_version() {
    let keda = |version| {
        helm_release(
            "keda",
            &format!(
                "chart: keda, version: {version}, sourceRef: {{kind: HelmRepository, name: keda}}"
            ),
            "",
        )
    };
    let project = repository()
        .with(
            "apps/worker.yaml",
            valid().replace("  triggers:", "  initialCooldownPeriod: 5\n  triggers:"),
        )
        .with(
            "clusters/new/all.yaml",
            flux("apps", "apps", "---\n") + &keda("2.17.x"),
        )
        .with(
            "clusters/old/all.yaml",
            flux("apps", "apps", "---\n") + &keda("2.13.1"),
        );
    let too_new = ["error unknown-field apps/worker.yaml:8"];
    assert_eq!(faults(&project.report(".")), too_new);
    assert_eq!(faults(&project.report("clusters/new")), NONE);
    let project = project.with(".scaleguard.yaml", "kedaVersions: [{path: clusters/old, version: '2.14'}, {path: clusters/new, version: '2.12'}]\n");
    assert_eq!(faults(&project.report("clusters/old")), NONE);
    assert_eq!(faults(&project.report("clusters/new")), too_new);
    assert_eq!(faults(&project.report("--keda-version 2.20 .")), NONE);
}

#[test]
fn a_path_in_another_repository_is_not_looked_for_in_this_one() {
    let source = |name: &str| {
        format!(
            "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: {name}}}\nspec: {{url: 'https://example.com/{name}.git'}}\n"
        )
    };
    let foreign =
        flux("vendor", "deploy", "").replace("name: flux-system}\n  path", "name: vendor}\n  path");
    let project = repository().with("deploy/worker.yaml", valid()).with(
        "flux/all.yaml",
        foreign + &source("vendor") + &source("flux-system"),
    );
    assert_eq!(
        units(&project.report("."), "unchecked"),
        ["Kustomization flux-system/vendor"]
    );
}

#[test]
fn the_folders_own_kustomization_is_edited_as_flux_edits_it() {
    let own = "resources: [../base]\nnamePrefix: dev-\nnamespace: dev\nreplacements:\n  - source: {kind: Deployment, fieldPath: metadata.name}\n    \
        targets: [{select: {kind: ScaledObject}, fieldPaths: [spec.triggers.0.type]}]\n";
    let project = repository()
        .with_base(&valid())
        .with("app/kustomization.yaml", own)
        .with(
            "shop.yaml",
            flux(
                "shop",
                "./app",
                "  prune: true\n  namePrefix: live-\n  targetNamespace: live\n",
            ),
        );
    let described = |report: Value| {
        ["namespace", "name", "message"].map(|field| {
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .find(|found| found["severity"] == "error")
                .unwrap()[field]
                .to_string()
        })
    };
    let built = project
        .tool("flux build kustomization shop --dry-run --path app --kustomization-file shop.yaml");
    assert_eq!(
        described(project.report(".")),
        described(project.pipe(&built, "check --output json -").json())
    );
    assert_eq!(project.read("app/kustomization.yaml"), own);
}

#[test]
fn what_flux_does_not_apply_is_no_conflict() {
    let second = |annotation: &str| {
        VALID.replace(
            "  name: worker\nspec",
            &format!("  name: second\n  annotations: {{{annotation}}}\nspec"),
        )
    };
    let project = || {
        repository()
            .with("app/a.yaml", valid())
            .with("flux.yaml", flux("app", "./app", ""))
    };
    assert_ne!(project().with("app/b.yaml", second("")).faults("."), NONE);
    for annotation in [
        "kustomize.toolkit.fluxcd.io/ssa: Ignore",
        "config.kubernetes.io/local-config: 'true'",
    ] {
        assert_eq!(
            project().with("app/b.yaml", second(annotation)).faults("."),
            NONE
        );
    }
    assert_eq!(
        project()
            .with("app/old/b.yaml", second(""))
            .with(".sourceignore", "old/\n")
            .faults("."),
        NONE
    );
}

#[test]
fn values_are_merged_in_the_order_of_their_sources() {
    let values = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  bad: 1,2\n  good: 'scaling: {limit: 7}'\n";
    let [bad, good] = [
        "{kind: ConfigMap, name: a, valuesKey: bad, targetPath: scaling.limit, literal: true}",
        "{kind: ConfigMap, name: a, valuesKey: good}",
    ];
    let absent = "{kind: ConfigMap, name: a, valuesKey: absent, optional: true}";
    let faults = |list: [&str; 3]| {
        let release = helm_release(
            &"long".repeat(15),
            OWN_CHART,
            &format!("  valuesFrom: [{}]\n{values}", list.join(", ")),
        );
        repository()
            .with_chart()
            .with("a.yaml", release)
            .faults(".")
    };
    assert_eq!(faults([bad, good, absent]), NONE);
    assert!(
        matches!(&faults([good, bad, absent])[..], [one] if one.starts_with("error invalid-parameter"))
    );
}

#[test]
fn a_resource_set_makes_its_objects_for_each_input() {
    let object = VALID.replace("worker", "worker-<< inputs.name >>").replace(
        "  triggers:",
        "  maxReplicaCount: << inputs.most | int >>\n  minReplicaCount: 2\n  triggers:",
    );
    let set = format!(
        "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nmetadata: {{name: a}}\nspec:\n  inputs: [{{name: a, most: '5'}}, {{name: b, most: '1'}}]\n  resources:\n    - {}",
        object.replace('\n', "\n      ")
    );
    let report = repository().with("a.yaml", set).report(".");
    let errors = Vec::from_iter(
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["severity"] == "error"),
    );
    assert!(
        matches!(errors[..], [one] if one["name"] == "worker-b" && one["line"] == 15),
        "{report:#}"
    );
    assert_eq!(report["summary"]["objects"], 2);
}
