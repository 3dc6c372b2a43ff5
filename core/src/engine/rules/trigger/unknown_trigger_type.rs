use crate::engine::{
    catalog,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
    wording::{nearest, quoted},
};

pub static RULE: Rule = Rule {
    id: "unknown-trigger-type",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger's `type` is none of KEDA's scalers",
    explanation: "If one trigger has an unknown type, all of the object's triggers stop working. \
        On a KEDA that is newer than scaleguard's catalog this only warns, since the type may be \
        new. Name the types that a vendor's KEDA adds in the configuration's `vendorScalers`.",
    example: Example(
        r#"
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
-    - type: promethues
+    - type: prometheus
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(jobs_waiting)
         threshold: "100"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let version = context.keda.version;
    for trigger in context
        .triggers
        .iter()
        .filter(|trigger| trigger.scaler.is_none())
    {
        let name = &trigger.spec.scaler;
        if context.keda.has_vendor_scaler(name) {
            let message = format!(
                "{} is a vendor's scaler, so its metadata is not checked",
                quoted(name)
            );
            let finding = RULE.finding(
                trigger.path().fields("type"),
                message,
                "see the vendor's documentation",
            );
            findings.push(finding.about(name).note());
            continue;
        }
        let may_be_new = version > Version::NEWEST || !context.keda.version_is_certain;
        let message = if name.is_empty() {
            "the trigger has no `type`".to_owned()
        } else if may_be_new {
            format!(
                "no KEDA up to {} has a scaler {}, so it is unchecked",
                Version::NEWEST,
                quoted(name)
            )
        } else {
            format!("KEDA {version} has no scaler {}", quoted(name))
        };
        let path = trigger.path().fields("type");
        let finding = RULE.finding(
            path,
            message,
            "use a type from https://keda.sh/docs/latest/scalers",
        );
        let finding = finding
            .about(name)
            .doubtful_if(may_be_new && !name.is_empty());
        findings.push(match likely_type(name, version) {
            Some(likely) => finding.with_lead(format_args!("did you mean `{likely}`?")),
            None => finding,
        });
    }
}

/// The nearest spelling, or the only type that has `name` among its words, as `aws-sqs-queue` has `sqs`.
fn likely_type(name: &str, version: Version) -> Option<&'static str> {
    let types = catalog::scalers()
        .iter()
        .filter(|scaler| scaler.exists_in(version))
        .map(|scaler| scaler.name);
    nearest(name, types.clone()).or_else(|| {
        let mut longer = types.filter(|known| {
            name.split('-')
                .all(|word| known.split('-').any(|own| own == word))
        });
        longer.next().filter(|_| longer.next().is_none())
    })
}
