use super::*;
use crate::engine::{
    Engine,
    index::Index,
    testing::{TRIGGER, authentication, deployment, document, scaled_object},
    world::Files,
};

fn compile(expression: &str) -> Result<CustomRule, String> {
    CustomRule::compile(
        "own",
        expression,
        "No.",
        Severity::Error,
        vec![Kind::ScaledObject],
    )
}

/// The rule's finding on the last object.
fn finding(expression: &str, yaml: &str, complete: bool) -> Option<Finding> {
    let engine = Engine::default().with_custom_rules(vec![compile(expression).unwrap()]);
    let documents: Vec<serde_json::Value> = serde_saphyr::from_multiple(yaml).unwrap();
    let objects: Vec<_> = documents
        .iter()
        .map(|it| engine.reader.file(it, "default").unwrap())
        .collect();
    let index: Index = objects.iter().cloned().collect();
    let findings = engine
        .judge(
            objects.last().unwrap(),
            &Files {
                index: &index,
                complete,
            },
        )
        .findings;
    findings
        .into_iter()
        .find(|it| it.rule.id == "custom/own" || it.subject == "custom/own")
}

fn verdict(expression: &str, yaml: &str, complete: bool) -> &'static str {
    finding(expression, yaml, complete).map_or("holds", |finding| finding.rule.id)
}

fn whole() -> String {
    document("v1", "Namespace", "name: default, labels: {tier: gold}", "")
        + &document(
            "v1",
            "Secret",
            "name: broker",
            "stringData: {url: 'amqp://u:c4nary@broker.example'}",
        )
        + &authentication(
            "podIdentity: {provider: aws}, secretTargetRef: [{parameter: host, name: broker, key: url}]",
        )
        + &deployment(
            "containers: [{name: app, env: [{name: PASSWORD, value: c4nary}], resources: {limits: {cpu: 1}}}]",
        )
        + &scaled_object(
            "maxReplicaCount: 5, triggers: [{type: rabbitmq, authenticationRef: {name: auth}, metadata: {queueName: jobs}}]",
        )
}

#[test]
fn a_rule_sees_what_was_resolved() {
    for expression in [
        "object.spec.maxReplicaCount * 2 == 10 && object.metadata.namespace == 'default'",
        "target.kind == 'Deployment' && target.containers.all(c, 'cpu' in c.requests && c.env == ['PASSWORD'])",
        "triggers.all(t, t.type == 'rabbitmq' && t.identity == 'aws' && t.authentication.name == 'auth')",
        "triggers[0].sources == {'host': 'authentication', 'queueName': 'metadata'}",
        "object.kind.lowerAscii().split('d')[0] == 'scale'",
        "object.?spec.?fallback.orValue(1) == 1 && optional.of(1).hasValue() && strings.quote('a') != ''",
        "triggers.filter(t, t.type != '').map(t, t.type).join('-') == 'rabbitmq' && type(1) == int",
        "namespaceLabels.tier == 'gold' && triggers[0].metadata.queueName.matches('^j')",
    ] {
        assert_eq!(verdict(expression, &whole(), true), "holds", "{expression}");
        assert_eq!(
            verdict(&format!("!({expression})"), &whole(), true),
            "custom/own",
            "{expression}"
        );
    }
}

#[test]
fn no_value_of_a_secret_or_a_variable_is_reachable() {
    let engine = Engine::default().with_custom_rules(vec![compile("true").unwrap()]);
    let documents: Vec<serde_json::Value> = serde_saphyr::from_multiple(&whole()).unwrap();
    let objects: Vec<_> = documents
        .iter()
        .map(|it| engine.reader.file(it, "default").unwrap())
        .collect();
    let index: Index = objects.iter().cloned().collect();
    let world = Files {
        index: &index,
        complete: true,
    };
    let resolved = engine.judge(objects.last().unwrap(), &world).resolved;
    let recorder = crate::engine::unknowns::Recorder::new(&world);
    let everything = compile(&format!("[{}] == []", analysis::VARIABLES.join(", "))).unwrap();
    let (case, shared) = (RuleContext::new(&resolved, &recorder), Shared::default());
    let variables = Variables::of(&case, &shared, &everything.analysis);
    assert_eq!(variables.values.len(), analysis::VARIABLES.len());
    assert!(!format!("{:?}", variables.values).contains("c4nary"));
}

#[test]
fn rules_share_variables_and_each_depends_only_on_what_it_reads() {
    let rules = [
        "triggers.all(t, t.identity == 'none of them')",
        "target == null",
        "triggers.size() == 0",
    ];
    let engine = Engine::default().with_custom_rules(rules.map(|it| compile(it).unwrap()).into());
    let documents: Vec<serde_json::Value> = serde_saphyr::from_multiple(&whole()).unwrap();
    let read = |document| engine.reader.file(document, "default").unwrap();
    let objects = Vec::from_iter(documents.iter().map(read));
    let index: Index = objects.iter().cloned().collect();
    let world = Files {
        index: &index,
        complete: true,
    };
    let findings = engine.judge(objects.last().unwrap(), &world).findings;
    let own = findings.into_iter().filter(|it| it.rule.is_custom());
    assert_eq!(
        Vec::from_iter(own.map(|it| it.depends_on.map(|key| key.kind))),
        [
            Some(Kind::TriggerAuthentication),
            Some(Kind::Deployment),
            None
        ]
    );
}

#[test]
fn what_is_unknown_never_denies_and_a_failure_on_what_is_known_does() {
    let alone = scaled_object(&format!(
        "maxReplicaCount: '${{MOST}}', triggers: [{{{TRIGGER}, authenticationRef: {{name: a, kind: ClusterTriggerAuthentication}}}}]"
    ));
    for (expression, expected) in [
        ("target != null", "unchecked"),
        ("'tier' in namespaceLabels", "unchecked"),
        (
            "triggers.all(t, has(t.identity) && t.identity != '')",
            "unchecked",
        ),
        ("has(object.spec.maxReplicaCount)", "holds"),
        ("object.spec.maxReplicaCount < 9", "unchecked"),
        ("object.spec.fallback.replicas > 0", "custom/own"),
        ("object.kind", "custom/own"),
        ("1 / 0 == 1", "custom/own"),
        ("target != null || object.kind == 'ScaledObject'", "holds"),
        ("has(object.spec.fallback)", "custom/own"),
    ] {
        assert_eq!(verdict(expression, &alone, false), expected, "{expression}");
    }
    let absent = finding("target != null", &alone, true).unwrap();
    assert!(absent.is_error() && absent.depends_on.is_some());
    // It may come later in the same apply.
    assert_eq!(
        verdict("target.name == 'worker'", &alone, true),
        "unchecked"
    );
}

#[test]
fn a_placeholder_counts_only_where_it_is_read() {
    let with = |annotation: &str, queue: &str| {
        document(
            "keda.sh/v1alpha1",
            "ScaledObject",
            &format!("name: a, annotations: {{threshold: '{annotation}'}}"),
            &format!(
                "spec: {{triggers: [{{type: a, metadata: {{threshold: '99', queueName: '{queue}'}}}}]}}"
            ),
        )
    };
    let limit = "triggers.all(t, int(t.metadata.threshold) <= 50)";
    assert_eq!(
        verdict(limit, &with("${SIZE}", "${QUEUE}"), false),
        "custom/own"
    );
    let no_dollar = "triggers.all(t, t.metadata.all(k, !t.metadata[k].contains('$')))";
    assert_eq!(
        verdict(no_dollar, &with("a", "${QUEUE}"), false),
        "unchecked"
    );
    assert_eq!(
        verdict(no_dollar, &with("${SIZE}", "a$"), false),
        "custom/own"
    );
}

#[test]
fn the_cost_is_bounded() {
    let with = |count| {
        scaled_object(&format!(
            "triggers: [{}]",
            vec![format!("{{{TRIGGER}}}"); count].join(", ")
        ))
    };
    let (linear, cubic) = (
        "triggers.all(t, t.metadata.all(k, k != ''))",
        "triggers.all(a, triggers.all(b, triggers.all(c, true)))",
    );
    assert_eq!(verdict(linear, &with(300), true), "holds");
    assert_eq!(verdict(cubic, &with(3), true), "holds");
    let literals = "[0,1,2,3,4,5,6,7,8,9].all(a, ".repeat(9) + "true" + &")".repeat(9);
    let long = document(
        "keda.sh/v1alpha1",
        "ScaledObject",
        &format!("name: a, annotations: {{a: '{}'}}", "1,".repeat(9000)),
        "spec: {}",
    );
    for (expression, object) in [
        (cubic, with(300)),
        (&format!("{cubic} || true"), with(300)),
        (&literals, with(1)),
        (
            "object.metadata.annotations.a.split(',').all(x, object.metadata.annotations.a.split(',').size() > 0)",
            long.clone(),
        ),
        (
            "object.metadata.annotations.a.replace('1', object.metadata.annotations.a) != ''",
            long,
        ),
    ] {
        let found = finding(expression, &object, true).unwrap();
        assert!(
            found.is_error() && found.help.contains("200000 steps"),
            "{expression}"
        );
    }
}

#[test]
fn an_expression_that_does_not_compile_is_refused_with_its_position() {
    for (expression, expected) in [
        ("true &&\n  (1 +)", "at 2:7"),
        ("sizee(triggers) > 0", "there is no function sizee"),
        (
            "triggers.all(t, t.type.startWith('a'))",
            "there is no method startWith",
        ),
        (
            "true && objct.kind == ''",
            "at 1:9 of the expression: there is no variable objct",
        ),
    ] {
        let error = compile(expression).err().unwrap();
        assert!(error.contains(expected), "{error}");
    }
    assert!(compile(&("(".repeat(1000) + "true" + &")".repeat(1000))).is_err());
}
