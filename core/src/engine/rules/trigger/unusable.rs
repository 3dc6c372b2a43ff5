//! Triggers that KEDA builds without complaint, and that are then certain to fail.

use super::faults::{self, Found};
use crate::engine::{
    catalog::{Cause, Condition, Parameter, Problem, Source},
    finding::{Finding, Severity},
    model::Kind,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static TARGET: Rule = Rule {
    id: "unusable-target",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger's target value, such as its threshold, is zero or less",
    explanation: "KEDA hands the value on as the target of the HPA, and the API server refuses an HPA whose \
        target is not positive. With a `scalingModifiers` formula the target is not used. A \
        ScaledJob has no HPA, and that trigger starts no Jobs, which only warns.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(jobs_waiting)
-        threshold: '0'
+        threshold: '20'
",
    ),
};

pub static ADDRESS: Rule = Rule {
    id: "unusable-address",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger's address lacks the scheme that its client needs, or has one that it must not have",
    explanation: "KEDA adds no scheme to an address that goes to an HTTP client, so every request \
        fails. The clients of Kafka, Redis and others take only a host and a port. A single word \
        in place of a URL is assumed to be a placeholder, and is only a warning.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         query: sum(jobs_waiting)
         threshold: '20'
-        serverAddress: prometheus.monitoring:9090
+        serverAddress: http://prometheus.monitoring:9090
",
    ),
};

pub static IDENTITY: Rule = Rule {
    id: "unusable-identity",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A scaler cannot connect with the authentication's `podIdentity` provider",
    explanation: "With this provider, KEDA ignores the trigger's host and credentials, and so has \
        nothing to connect to.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: database}
 spec:
-  podIdentity: {provider: gcp}
+  podIdentity: {provider: azure-workload}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: postgresql
       authenticationRef: {name: database}
       metadata:
         host: db.example.com
         port: '5432'
         userName: scaler
         dbName: shop
         sslmode: require
         query: SELECT count(*) FROM orders
         targetQueryValue: '10'
",
    ),
};

pub static PARAMETER: Rule = Rule {
    id: "unusable-parameter",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A parameter makes every poll fail",
    explanation: "KEDA reads some parameters only when it polls, such as the time zone of `cron`. The object \
        then looks ready, and never gets a metric. `scaleguard explain TYPE` lists these for a \
        scaler.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: cron
       metadata:
-        timezone: CEST
+        timezone: Europe/Paris
         start: 0 8 * * *
         end: 0 18 * * *
         desiredReplicas: '4'
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for found in faults::all(context) {
        let finding = match found.fault.cause {
            Cause::Unusable(parameter, place) if parameter.target => {
                let effect = if is_job(context) {
                    "this trigger starts no Jobs"
                } else {
                    "the API server refuses the HPA"
                };
                let message = format!("{} is not above zero, so {effect}", found.title(place));
                found.finding(
                    &TARGET,
                    found.path(place),
                    message,
                    "set it to the amount that one replica should handle",
                )
            }
            Cause::Unusable(_, place) => {
                let message = format!(
                    "{} is not an HTTP or HTTPS URL, so every request fails",
                    found.title(place)
                );
                // A single word such as `CHANGEME` is a stand-in, in an object that may never be meant to poll.
                let written = found
                    .trigger
                    .spec
                    .metadata
                    .get(place.name)
                    .filter(|_| place.source == Source::Metadata);
                let is_stand_in = written.is_some_and(|text| !text.contains(['.', ':', '/']));
                found
                    .finding(
                        &ADDRESS,
                        found.path(place),
                        message,
                        "start it with `http://` or `https://`",
                    )
                    .doubtful_if(is_stand_in)
            }
            Cause::Condition(condition, place) if condition.problem == Problem::Unusable => {
                found.condition(rule_of(found, condition), condition, place)
            }
            _ => continue,
        };
        let spares_the_hpa = is_job(context) && finding.rule.id == TARGET.id;
        findings.push(finding.warning_if(spares_the_hpa));
    }
}

fn is_job(context: &RuleContext) -> bool {
    context.object.key.kind == Kind::ScaledJob
}

fn rule_of(found: Found, condition: &Condition) -> &'static Rule {
    let is_about = |test: fn(&Parameter) -> bool| {
        found
            .scaler
            .subjects(condition, found.context.keda.version)
            .any(test)
    };
    if condition.at_identity {
        &IDENTITY
    } else if is_about(|parameter| parameter.address) {
        &ADDRESS
    } else if is_about(|parameter| parameter.target) || condition.id == "no-positive-target" {
        &TARGET
    } else {
        &PARAMETER
    }
}
