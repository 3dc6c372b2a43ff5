use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "queue-in-another-region",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "An SQS queue's URL names another region than `awsRegion`",
    explanation: "KEDA asks the region in `awsRegion`, whatever the URL says, and the queue is not there.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: aws-sqs-queue
       metadata:
         queueURL: https://sqs.eu-north-1.amazonaws.com/111122223333/orders
         identityOwner: operator
-        awsRegion: us-east-1
+        awsRegion: eu-north-1
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for trigger in context
        .triggers
        .iter()
        .filter(|it| it.spec.scaler == "aws-sqs-queue")
    {
        let given = |key| Some(trigger.spec.metadata.get(key)?.trim());
        let in_url = || {
            Some(
                given("queueURL")?
                    .strip_prefix("https://sqs.")?
                    .split_once(".amazonaws.com")?
                    .0,
            )
        };
        if let (Some(region), Some(of_queue), None) =
            (given("awsRegion"), in_url(), given("awsEndpoint"))
            && region != of_queue
        {
            let message = format!(
                "the queue is in {}, and KEDA looks for it in {}",
                quoted(of_queue),
                quoted(region)
            );
            let finding = RULE.finding(
                trigger.metadata_path("awsRegion"),
                message,
                "set awsRegion to the queue's region",
            );
            findings.push(
                finding
                    .related_to([trigger.metadata_path("queueURL")])
                    .about(of_queue),
            );
        }
    }
}
