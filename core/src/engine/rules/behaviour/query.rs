use super::{
    measure::{level, total},
    promql::{self, MOST_QUERIES, Outcome},
    reach,
};
use crate::engine::{
    finding::{Finding, Severity},
    resolve::{RuleContext, Trigger},
    rules::UNCHECKED,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static INVALID: Rule = Rule {
    id: "invalid-query",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "A PromQL query does not parse, or does not give one number",
    explanation: "Prometheus refuses a malformed query on every poll, and KEDA refuses a range or a result \
        with several series. The server decides, and some accept more than Prometheus does, so this \
        only warns. A query for an address that looks like VictoriaMetrics' may be MetricsQL, and is \
        not held to PromQL's syntax.",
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
         threshold: '20'
-        query: sum(rate(orders_total[2m])
+        query: sum(rate(orders_total[2m]))
",
    ),
};

const VICTORIA_METRICS: [&str; 8] = [
    "victoriametrics",
    "victoria-metrics",
    "vmselect",
    "vmsingle",
    "vmauth",
    "/select/",
    ":8428",
    ":8481",
];

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let triggers = context
        .triggers
        .iter()
        .filter(|trigger| matches!(trigger.spec.scaler.as_str(), "prometheus" | "predictkube"));
    let queries =
        triggers.filter_map(|trigger| Some((trigger, trigger.spec.metadata.get("query")?.trim())));
    for (number, (trigger, query)) in queries
        .filter(|(_, query)| !query.is_empty())
        .take(MOST_QUERIES + 1)
        .enumerate()
    {
        let path = || trigger.metadata_path("query");
        if context.object.placeholders().contains(&path()) {
            continue;
        }
        let outcome = (number < MOST_QUERIES).then(|| promql::outcome(query));
        let Some(outcome) = outcome.flatten() else {
            let message = format!(
                "queries past the first {MOST_QUERIES}, or of more than {} bytes or {} operators, are unchecked",
                promql::LONGEST,
                promql::MOST_OPERATORS
            );
            findings.push(
                UNCHECKED
                    .finding(path(), message, "try the query on the server")
                    .about("query")
                    .doubtful_if(true),
            );
            continue;
        };
        findings.extend(match outcome {
            Outcome::Malformed(problem) if !is_for_victoria_metrics(trigger) => {
                let message = format!("the query is not valid PromQL ({}), so Prometheus refuses every poll", quoted(&problem));
                Some(INVALID.finding(path(), message, "correct it, and try it on the server").about("syntax").doubtful_if(true))
            }
            Outcome::Many if trigger.spec.scaler == "prometheus" => {
                let message = "the query gives a range, or one series for each pod, and KEDA needs one number";
                Some(INVALID.finding(path(), message, "reduce it to one series, as with sum(…) and no `by (pod)`").about("result").doubtful_if(true))
            }
            Outcome::Quantile => level(context, trigger, "a quantile"),
            Outcome::Mean => level(context, trigger, "a mean or a percentage"),
            Outcome::Quotient if has_fractional_threshold(trigger) => level(context, trigger, "a ratio"),
            Outcome::Level => level(context, trigger, "a latency, an age or a share"),
            Outcome::Rate => total(context, trigger, "a rate"),
            Outcome::Counter if trigger.spec.scaler == "prometheus" => {
                let message = "by its name the query reads a counter, which only grows, so the count climbs to its maximum and stays there";
                Some(reach::IN.finding(path(), message, "take its rate, as in sum(rate(…[2m]))").about("counter"))
            }
            _ => None,
        });
    }
}

fn is_for_victoria_metrics(trigger: &Trigger) -> bool {
    let mut addresses = trigger
        .spec
        .metadata
        .iter()
        .filter(|(key, _)| key.ends_with("Address"));
    addresses.any(|(_, address)| VICTORIA_METRICS.iter().any(|sign| address.contains(sign)))
}

fn has_fractional_threshold(trigger: &Trigger) -> bool {
    let threshold = trigger.spec.metadata.get("threshold");
    threshold.is_some_and(|text| {
        text.trim()
            .parse()
            .is_ok_and(|threshold: f64| threshold < 1.0)
    })
}
