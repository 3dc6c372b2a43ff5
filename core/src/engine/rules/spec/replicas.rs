use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "invalid-replica-counts",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "The idle, minimum and maximum replica counts are out of order",
    explanation: "A ScaledObject needs `idleReplicaCount` < `minReplicaCount` <= `maxReplicaCount`, where the \
        maximum is 100 unless set. A ScaledJob lowers its minimum to its maximum, which only warns.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 3
-  idleReplicaCount: 3
+  idleReplicaCount: 0
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

const DEFAULT_MAXIMUM: i32 = 100;

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context
        .scaled()
        .filter(|_| context.object.has_known_counts())
    else {
        return;
    };
    let is_job = context.object.key.kind == Kind::ScaledJob;
    let mut fault = |field, message: String, help| {
        let other = if field == "minReplicaCount" {
            "spec.maxReplicaCount"
        } else {
            "spec.minReplicaCount"
        };
        findings.push(
            RULE.finding(FieldPath::of("spec").fields(field), message, help)
                .related_to((field != "maxReplicaCount").then(|| FieldPath::of(other)))
                .about(field)
                .warning_if(is_job),
        );
    };

    let minimum = scaled.min_replica_count.unwrap_or(0);
    match scaled.max_replica_count {
        Some(maximum) if maximum < 1 && !is_job => {
            let help = "set it to 1 or more; to stop the workload, use the annotation autoscaling.keda.sh/paused-replicas";
            fault(
                "maxReplicaCount",
                format!("maxReplicaCount is {maximum}, and an HPA needs at least 1"),
                help,
            );
        }
        Some(maximum) if minimum > maximum => {
            let message = format!("minReplicaCount {minimum} is above maxReplicaCount {maximum}");
            fault(
                "minReplicaCount",
                message,
                "lower the minimum, or raise the maximum",
            );
        }
        None if minimum > DEFAULT_MAXIMUM && !is_job => {
            let message = format!(
                "minReplicaCount {minimum} is above the default maxReplicaCount, {DEFAULT_MAXIMUM}"
            );
            fault("minReplicaCount", message, "set maxReplicaCount");
        }
        _ => {}
    }

    // KEDA compares with the HPA's minimum, in which a stated zero is one.
    let floor = scaled.min_replica_count.map_or(0, |minimum| minimum.max(1));
    if let Some(idle) = scaled
        .idle_replica_count
        .filter(|idle| *idle >= floor && !is_job)
    {
        let message = format!("idleReplicaCount {idle} is not below minReplicaCount {minimum}");
        fault(
            "idleReplicaCount",
            message,
            "raise minReplicaCount, or remove idleReplicaCount",
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{paths, scaled_job, scaled_object};

    #[test]
    fn follows_the_operator() {
        for (counts, expected) in [
            ("minReplicaCount: 2, maxReplicaCount: 2", None),
            ("minReplicaCount: 0, idleReplicaCount: 0", None),
            ("idleReplicaCount: 0", Some("idleReplicaCount")),
            (
                "minReplicaCount: 3, maxReplicaCount: 2",
                Some("minReplicaCount"),
            ),
            ("minReplicaCount: 101", Some("minReplicaCount")),
            ("maxReplicaCount: 0", Some("maxReplicaCount")),
        ] {
            let expected = Vec::from_iter(expected.map(|field| format!("Error spec.{field}")));
            assert_eq!(
                paths(&super::RULE, &scaled_object(counts)),
                expected,
                "{counts}"
            );
        }
        let job = scaled_job("name: job", "minReplicaCount: 3, maxReplicaCount: 2");
        assert_eq!(paths(&super::RULE, &job), ["Warning spec.minReplicaCount"]);
    }
}
