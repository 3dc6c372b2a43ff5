//! The specs of ScaledObject and ScaledJob.

use super::{
    STRINGS, job,
    shape::{Field, Limit::*, Shape, boolean, field, integer, object, text},
};

pub const OBJECT: Shape = object(&[
    field("scaleTargetRef", TARGET).required(),
    TRIGGERS,
    positive("pollingInterval"),
    count("initialCooldownPeriod").since(14),
    count("cooldownPeriod"),
    count("idleReplicaCount").since(4),
    count("minReplicaCount"),
    positive("maxReplicaCount"),
    field("fallback", FALLBACK).since(4),
    field("advanced", ADVANCED),
]);

pub const JOB: Shape = object(&[
    field("jobTargetRef", job::SPEC).required(),
    TRIGGERS,
    text("envSourceContainerName"),
    positive("pollingInterval"),
    count("minReplicaCount").since(8),
    positive("maxReplicaCount"),
    count("successfulJobsHistoryLimit"),
    count("failedJobsHistoryLimit"),
    rollout_strategy("rolloutStrategy").since(5),
    field("rollout", ROLLOUT).since(8),
    field("scalingStrategy", SCALING_STRATEGY),
]);

const TARGET: Shape = object(&[
    text("name").required().limited(&[(20, NotEmpty)]),
    text("apiVersion"),
    text("kind"),
    text("envSourceContainerName"),
]);

const TRIGGERS: Field = field("triggers", Shape::List(&TRIGGER))
    .required()
    .limited(&[(20, NotEmpty)]);

const TRIGGER: Shape = object(&[
    text("type").required().limited(&[(20, NotEmpty)]),
    text("name"),
    field("metadata", STRINGS).required(),
    field("authenticationRef", AUTHENTICATION_REF),
    // KEDA's release manifests patch this out of ScaledJob, but not every install uses those.
    text("metricType").since(7),
    boolean("useCachedMetrics").since(9),
]);

const AUTHENTICATION_REF: Shape = object(&[
    text("name").required(),
    text("kind").since(1).limited(&[(
        20,
        OneOf(&["TriggerAuthentication", "ClusterTriggerAuthentication"]),
    )]),
]);

const FALLBACK_BEHAVIORS: &[&str] = &[
    "static",
    "currentReplicas",
    "currentReplicasIfHigher",
    "currentReplicasIfLower",
    "scalingModifiers",
];

const FALLBACK: Shape = object(&[
    count("failureThreshold").required(),
    count("replicas").required(),
    text("behavior").since(17).limited(&[
        (17, OneOf(FALLBACK_BEHAVIORS.split_at(4).0)),
        (20, OneOf(FALLBACK_BEHAVIORS)),
    ]),
]);

const ADVANCED: Shape = object(&[
    field("horizontalPodAutoscalerConfig", HPA),
    boolean("restoreToOriginalReplicaCount"),
    field("scalingModifiers", MODIFIERS).since(12),
]);

const HPA: Shape = object(&[
    text("name").since(8),
    field(
        "behavior",
        object(&[
            field("scaleUp", SCALING_RULES),
            field("scaleDown", SCALING_RULES),
        ]),
    ),
]);

const SCALING_RULES: Shape = object(&[
    integer("stabilizationWindowSeconds"),
    text("selectPolicy"),
    field("policies", Shape::List(&SCALING_POLICY)),
    field("tolerance", Shape::Quantity).since(18),
]);

const SCALING_POLICY: Shape = object(&[
    text("type").required(),
    integer("value").required(),
    integer("periodSeconds").required(),
]);

const MODIFIERS: Shape = object(&[
    text("formula"),
    text("target"),
    text("activationTarget"),
    text("metricType").limited(&[(17, OneOf(&["AverageValue", "Value"]))]),
]);

const ROLLOUT: Shape = object(&[
    rollout_strategy("strategy"),
    text("propagationPolicy").limited(&[(20, OneOf(&["foreground", "background"]))]),
]);

const SCALING_STRATEGY: Shape = object(&[
    text("strategy").limited(&[(20, OneOf(&["default", "custom", "accurate", "eager"]))]),
    integer("customScalingQueueLengthDeduction"),
    text("customScalingRunningJobPercentage"),
    field("pendingPodConditions", Shape::List(&Shape::Text)).since(4),
    text("multipleScalersCalculation")
        .since(5)
        .limited(&[(20, OneOf(&["min", "avg", "sum", "max"]))]),
]);

const fn count(name: &'static str) -> Field {
    integer(name).limited(&[(20, AtLeast(0))])
}

const fn positive(name: &'static str) -> Field {
    integer(name).limited(&[(20, AtLeast(1))])
}

const fn rollout_strategy(name: &'static str) -> Field {
    text(name).limited(&[(20, OneOf(&["gradual", "immediate"]))])
}
