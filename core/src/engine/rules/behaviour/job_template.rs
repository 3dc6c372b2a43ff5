use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "invalid-job-template",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "The API server would refuse the Jobs of a ScaledJob",
    explanation: "The CRD checks only the shape of `jobTargetRef`. The API server checks the rest each time \
        that KEDA creates a Job, and the refusal shows only in KEDA's log. This checks the restart \
        policy, images, the names of containers and volumes, mounts, requests against limits, and the \
        ScaledJob's name, which KEDA puts in a label.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
   jobTargetRef:
     template:
       spec:
+        volumes: [{name: scratch, emptyDir: {}}]
         containers:
           - name: report
             image: report
             volumeMounts: [{name: scratch, mountPath: /scratch}]
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub static STRATEGY: Rule = Rule {
    id: "ineffective-scaling-strategy",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A ScaledJob's `custom` strategy has no usable percentage",
    explanation: "KEDA falls back on the `default` strategy, without a word, unless \
        `customScalingRunningJobPercentage` is a number such as `0.5`.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
   scalingStrategy:
     strategy: custom
-    customScalingRunningJobPercentage: 50%
+    customScalingRunningJobPercentage: '0.5'
   jobTargetRef:
     template:
       spec:
         containers: [{name: report, image: report}]
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(job) = context
        .scaled()
        .and_then(|scaled| scaled.job_target_ref.as_ref())
    else {
        return;
    };
    for fault in &job.faults {
        let message = format!("{}, so the API server refuses every Job", fault.problem);
        findings.push(
            RULE.finding(fault.path.clone(), message, fault.help)
                .about(&fault.problem),
        );
    }
    if context.object.key.kind == Kind::ScaledJob && context.object.key.name.len() > 63 {
        let message = "KEDA puts the name in a label, which holds 63 characters, so the API server refuses every Job";
        findings.push(
            RULE.finding(FieldPath::of("metadata.name"), message, "shorten it")
                .about("name"),
        );
    }
}

pub(super) fn strategy(context: &RuleContext, findings: &mut Vec<Finding>) {
    if let Some(strategy) = context
        .scaled()
        .and_then(|scaled| scaled.scaling_strategy.as_ref())
        && strategy.strategy == "custom"
        && strategy
            .custom_scaling_running_job_percentage
            .0
            .parse::<f64>()
            .is_err()
    {
        findings.push(STRATEGY.finding(
            FieldPath::of("spec.scalingStrategy.customScalingRunningJobPercentage"),
            "customScalingRunningJobPercentage is not a number, so KEDA uses the default strategy",
            "set it to the share of running Jobs to deduct, such as \"0.5\"",
        ));
    }
}
