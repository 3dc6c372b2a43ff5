use jiff::{
    SignedDuration, ToSpan,
    civil::{Date, DateTime, date},
};

use crate::engine::{
    catalog::Schedule,
    finding::{Finding, Severity},
    resolve::{RuleContext, Trigger},
    rules::{Example, Impact, Rule},
};

pub static REPLICAS: Rule = Rule {
    id: "cron-replicas-out-of-bounds",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A `cron` trigger asks for fewer replicas than the minimum, or more than the maximum",
    explanation: "The HPA keeps the count within its bounds, and takes the highest that any \
        trigger asks for. So a `cron` trigger can only raise the count: set `minReplicaCount` for \
        the quiet hours, and use `cron` for the busy hours.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
-  minReplicaCount: 6
+  minReplicaCount: 1
   triggers:
     - type: cron
       metadata:
         timezone: Europe/Paris
         start: 0 8 * * *
         end: 0 18 * * *
         desiredReplicas: '4'
",
    ),
};

pub static WINDOW: Rule = Rule {
    id: "cron-window-stays-open",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A `cron` window is open on days when it does not start",
    explanation: "KEDA treats a window as open whenever its next `end` comes before its next \
        `start`. For example, with `start: 0 8 * * 1-5` and `end: 0 18 * * *`, it is open from \
        Friday 18:00 to Sunday 18:00. So if `end` also fires on days that `start` skips, the \
        window stays open through those days. A window that runs from one day to another, such as \
        Monday to Friday, is fine.",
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
         timezone: Europe/Paris
         start: 0 8 * * 1-5
-        end: 0 18 * * *
+        end: 0 18 * * 1-5
         desiredReplicas: '4'
",
    ),
};

const YEAR_START: Date = date(2025, 1, 1);
/// Ends that are closer than this belong to one day.
const LONG: SignedDuration = SignedDuration::from_hours(20);

fn triggers<'c>(context: &'c RuleContext) -> impl Iterator<Item = &'c Trigger<'c>> {
    context
        .triggers
        .iter()
        .filter(|trigger| trigger.spec.scaler == "cron")
}

pub(super) fn replicas(context: &RuleContext, findings: &mut Vec<Finding>) {
    // A formula may do anything with the number.
    let scaled = context
        .scaled_object()
        .filter(|scaled| scaled.modifiers().is_none());
    let Some(scaled) = scaled.filter(|_| context.object.has_known_counts()) else {
        return;
    };
    for trigger in triggers(context) {
        let desired = trigger.spec.metadata.get("desiredReplicas");
        let (bound, help) = match desired.and_then(|text| text.trim().parse::<i32>().ok()) {
            Some(desired) if desired > scaled.maximum() => (
                format!(
                    "{desired}, and maxReplicaCount stops the workload at {}",
                    scaled.maximum()
                ),
                "raise maxReplicaCount, or lower desiredReplicas",
            ),
            // With an idle count, the window still wakes the workload.
            Some(desired) if (1..scaled.minimum()).contains(&desired) && !scaled.can_idle() => (
                format!(
                    "{desired}, and minReplicaCount keeps the workload at {}",
                    scaled.minimum()
                ),
                "lower minReplicaCount to the count of the quiet hours, and schedule the busy hours instead",
            ),
            _ => continue,
        };
        let path = trigger.metadata_path("desiredReplicas");
        findings.push(
            REPLICAS
                .finding(path, format!("desiredReplicas is {bound}"), help)
                .about(bound),
        );
    }
}

pub(super) fn window(context: &RuleContext, findings: &mut Vec<Finding>) {
    for trigger in triggers(context) {
        let schedule = |key| {
            let schedule = Schedule::parse(trigger.spec.metadata.get(key)?.trim()).ok();
            schedule.filter(|schedule| !schedule.has_own_zone())
        };
        if let (Some(start), Some(end)) = (schedule("start"), schedule("end"))
            && let Some(at) = end_that_stays_open(&start, &end)
        {
            let message = format!(
                "after the `end` on {}, another `end` comes before the next `start`, so KEDA keeps the window open until then",
                at.strftime("a %A at %H:%M")
            );
            let help =
                "make `end` fire once for each `start`, on the same days or on the days after";
            findings.push(WINDOW.finding(trigger.metadata_path("end"), message, help));
        }
    }
}

/// An end that is followed, a day or more later, by another end and not by a start.
fn end_that_stays_open(start: &Schedule, end: &Schedule) -> Option<DateTime> {
    let mut unanswered: Option<DateTime> = None;
    for day in YEAR_START.series(1.day()).take(400) {
        let (first_start, last_start) = (start.times(day).next(), start.times(day).next_back());
        if let (Some(earlier), Some(next)) = (unanswered, end.times(day).next())
            && first_start.is_none_or(|start| start > next)
            && next.duration_since(earlier) >= LONG
        {
            return Some(earlier);
        }
        let last_end = end.times(day).next_back().or(unanswered);
        unanswered = last_end.filter(|end| last_start.is_none_or(|start| start < *end));
    }
    None
}
