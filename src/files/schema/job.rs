//! A ScaledJob's `jobTargetRef`, in full where rules read it and by name elsewhere.

use super::{
    STRINGS,
    shape::{Field, Shape, boolean, field, integer, object, text},
};

pub const SPEC: Shape = Shape::Object(
    &[
        field("template", TEMPLATE).required(),
        field("activeDeadlineSeconds", Shape::Int64),
        integer("backoffLimit"),
        integer("completions"),
        integer("parallelism"),
        integer("ttlSecondsAfterFinished"),
    ],
    "backoffLimitPerIndex completionMode managedBy manualSelector maxFailedIndexes \
     podFailurePolicy podReplacementPolicy selector successPolicy suspend",
);

const TEMPLATE: Shape = Shape::Object(&[field("spec", POD)], "metadata");

const POD: Shape = Shape::Object(
    &[
        field("containers", Shape::List(&CONTAINER)).required(),
        field("initContainers", Shape::List(&CONTAINER)),
        field("nodeSelector", STRINGS),
        field("resources", RESOURCES),
        text("restartPolicy"),
        text("serviceAccount"),
        text("serviceAccountName"),
    ],
    "activeDeadlineSeconds affinity automountServiceAccountToken dnsConfig dnsPolicy \
     enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers \
     hostname hostnameOverride imagePullSecrets nodeName os overhead preemptionPolicy priority \
     priorityClassName readinessGates resourceClaims runtimeClassName schedulerName \
     schedulingGates securityContext setHostnameAsFQDN shareProcessNamespace subdomain \
     terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes workloadRef",
);

const CONTAINER: Shape = Shape::Object(
    &[
        text("name").required(),
        text("image"),
        field("command", Shape::List(&Shape::Text)),
        field("args", Shape::List(&Shape::Text)),
        field("env", Shape::List(&VARIABLE)),
        field("envFrom", Shape::List(&ENV_SOURCE)),
        field("resources", RESOURCES),
        text("restartPolicy"),
    ],
    "imagePullPolicy lifecycle livenessProbe ports readinessProbe resizePolicy \
     restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath \
     terminationMessagePolicy tty volumeDevices volumeMounts workingDir",
);

const VARIABLE: Shape = object(&[
    text("name").required(),
    text("value"),
    field("valueFrom", VALUE_FROM),
]);

const VALUE_FROM: Shape = Shape::Object(
    &[
        field("secretKeyRef", KEY_REF),
        field("configMapKeyRef", KEY_REF),
    ],
    "fieldRef fileKeyRef resourceFieldRef",
);

const KEY_REF: Shape = object(&[text("name"), text("key").required(), boolean("optional")]);

const ENV_SOURCE: Shape = object(&[
    field("secretRef", SOURCE_REF),
    field("configMapRef", SOURCE_REF),
    text("prefix"),
]);

const SOURCE_REF: Shape = object(&[text("name"), boolean("optional")]);

const RESOURCES: Shape = Shape::Object(&[quantities("requests"), quantities("limits")], "claims");

const fn quantities(name: &'static str) -> Field {
    field(name, Shape::Map(&Shape::Quantity))
}
