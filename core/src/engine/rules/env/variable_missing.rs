use crate::engine::{
    catalog::Source,
    finding::{Finding, Severity},
    model::{Container, EnvSource, FieldPath, Key, Kind, Text},
    resolve::{Gap, RuleContext, Supply, Unset},
    rules::{Example, Impact, Rule},
    wording::{nearest, quoted},
};

pub static RULE: Rule = Rule {
    id: "env-variable-missing",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A `<name>FromEnv`, or an authentication's `env`, names a variable that KEDA cannot resolve",
    explanation: "KEDA reads variables from the target's pod template, never from running pods. It does \
        not see what a mutating webhook injects, what the image sets, or `fieldRef` values. This is an \
        error where the scaler cannot do without the parameter, and a warning otherwise.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
   template:
     spec:
       containers:
         - name: worker
           image: worker
           env: [{name: BROKER_URL, value: 'amqp://broker.example.com'}]
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: rabbitmq
       metadata:
-        hostFromEnv: BROKER_URI
+        hostFromEnv: BROKER_URL
         queueName: jobs
         mode: QueueLength
         value: '20'
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for trigger in &context.triggers {
        for (name, supply) in trigger
            .env
            .iter()
            .filter(|(_, supply)| supply.gap().is_some())
        {
            // Another rule says so if the scaler never looks at this key.
            if trigger.scaler.is_none_or(|scaler| {
                scaler.open || scaler.reads(Source::Env, name, context.keda.version)
            }) {
                let path = trigger.metadata_path(format!("{name}FromEnv"));
                findings.extend(report(
                    context,
                    supply,
                    path,
                    trigger.needs(Source::Env, name),
                    None,
                ));
            }
        }
    }
    for used in &context.authentications {
        for supply in used.parameters().filter(|supply| supply.gap().is_some()) {
            let needy = context.needing(used, &supply.name);
            let path = needy.map_or_else(
                || used.path(FieldPath::default()),
                |trigger| trigger.path().fields("authenticationRef"),
            );
            findings.extend(report(
                context,
                supply,
                path,
                needy.is_some(),
                Some(used.key()),
            ));
        }
    }
}

fn report(
    context: &RuleContext,
    supply: &Supply,
    path: FieldPath,
    needed: bool,
    authentication: Option<&Key>,
) -> Option<Finding> {
    let Gap::Variable {
        variable,
        container,
        why,
    } = supply.gap()?
    else {
        return None;
    };
    let pods = context.pods_title();
    let place = format!("container {} of {pods}", quoted(container));
    let (problem, help) = match why {
        Unset::Hidden(_) => return None,
        Unset::Blank if !needed => return None,
        Unset::SourceAbsent(_) if !needed && context.is_optional(variable) => return None,
        Unset::Blank => (format!("is blank in {place}"), "give it a value".into()),
        Unset::Undefined => (
            format!("is not in the env of {place}"),
            "add it to the container's `env`, or name a variable that is there".into(),
        ),
        Unset::Downward => (
            format!("comes from a fieldRef in {place}, which KEDA skips"),
            "give it a literal value, or take it from a Secret or ConfigMap".into(),
        ),
        Unset::PrefixIgnored => (
            format!(
                "could get its name only from envFrom.prefix in {place}, which KEDA {} ignores",
                context.keda.version
            ),
            "name the key without the prefix, or upgrade to KEDA 2.18".into(),
        ),
        Unset::SourceAbsent(source) => (
            format!("is not in the env of {place}, whose optional {source} does not exist"),
            format!("create {source} with it, or add it to the container's `env`"),
        ),
        Unset::SourceMissing(source) => (
            format!(
                "cannot be resolved, since the env of {place} draws on {source}, which does not exist"
            ),
            format!("create {source}, or mark the container's reference to it `optional: true`"),
        ),
        Unset::NoSuchContainer => (
            format!("is sought in {place}, and there is no such container"),
            "correct `containerName` in the authentication".into(),
        ),
        Unset::NoContainers => (
            format!(
                "cannot be resolved: {pods} has no containers under spec.template, and KEDA looks nowhere else"
            ),
            "give the value in the trigger's metadata, or from a Secret through an authentication"
                .into(),
        ),
    };
    let reader = authentication
        .map(|key| format!(", which {key} reads,"))
        .unwrap_or_default();
    let effect = if needed {
        format!(
            ", so the scaler does not get {}, which it needs",
            quoted(&supply.name)
        )
    } else {
        String::new()
    };
    let message = format!(
        "the variable {}{reader} {problem}{effect}",
        quoted(variable)
    );

    let evidence = match why {
        Unset::SourceAbsent(source) | Unset::SourceMissing(source) => Some(source.clone()),
        _ => context
            .target_key()
            .or_else(|| authentication.cloned())
            .or_else(|| first_source(context, container)),
    };
    let finding = RULE
        .finding(path, message, help)
        .about(format_args!("{}/{variable}/{needed}", supply.name));
    let finding = finding.depending_on(evidence).warning_if(!needed);
    if *why == Unset::Undefined
        && let Some(other) = container_with(context, variable)
    {
        let field = if authentication.is_some() {
            "containerName"
        } else {
            "envSourceContainerName"
        };
        let place = match (authentication, context.scaled_object()) {
            (Some(_), _) => "the authentication's env entry",
            (None, Some(_)) => "scaleTargetRef",
            (None, None) => "spec",
        };
        let help = format!(
            "container {} has it: set `{field}` in {place} to that name",
            quoted(other)
        );
        return Some(Finding { help, ..finding });
    }
    let defined = context
        .pod_template()
        .and_then(|template| template.container(Some(container)))
        .filter(|_| context.may_suggest());
    let near = nearest(
        variable,
        defined
            .iter()
            .flat_map(|container| &container.env)
            .map(|(name, _)| name),
    );
    Some(
        match near.filter(|_| matches!(why, Unset::Undefined | Unset::SourceAbsent(_))) {
            Some(near) => finding.with_lead(format_args!("did you mean {}?", quoted(near))),
            None => finding,
        },
    )
}

/// A container that defines the variable. A Secret's keys are not for every reader to learn.
fn container_with<'c>(context: &'c RuleContext, variable: &Text) -> Option<&'c Text> {
    let holds = |(prefix, source): &(Text, EnvSource)| {
        let key = Key::new(
            source.kind(),
            context.object.key.namespace.clone(),
            source.name.clone(),
        );
        let holder = context
            .hints
            .get(&key)
            .found()
            .filter(|it| it.key.kind == Kind::ConfigMap || it.written.is_some());
        let name = variable.strip_prefix(prefix.as_str());
        holder.zip(name).is_some_and(|(holder, name)| {
            holder
                .contents()
                .is_some_and(|it| it.entries.get(name).is_some())
        })
    };
    let containers = &context
        .pod_template()
        .filter(|it| it.containers.len() > 1 && context.may_suggest())?
        .containers;
    let defines = |container: &&Container| {
        container.env.iter().any(|(name, _)| name == variable)
            || container.env_from.iter().any(holds)
    };
    containers
        .iter()
        .find(defines)
        .map(|container| &container.name)
}

/// A ScaledJob holds its own pod template, but a source in `envFrom` may yet gain the key.
fn first_source(context: &RuleContext, container: &Text) -> Option<Key> {
    let (_, source) = context
        .pod_template()?
        .container(Some(container))?
        .env_from
        .first()?;
    Some(Key::new(
        source.kind(),
        context.object.key.namespace.clone(),
        source.name.clone(),
    ))
}
