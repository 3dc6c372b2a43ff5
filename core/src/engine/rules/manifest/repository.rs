//! Faults in how a repository deploys its files.

use crate::engine::{
    finding::Severity,
    rules::{Example, Impact, Rule},
};

pub static RENDER_FAILED: Rule = Rule {
    id: "render-failed",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A kustomization or a Helm release with KEDA objects does not build",
    explanation: "It names a file that does not exist, or kustomize or helm refuses it. Flux and Argo CD \
        then deploy none of it. If something that scaleguard does not have may be the cause, such as a \
        remote base or values in the cluster, the failure is an `unchecked` note instead.",
    example: Example(""),
};

pub static NOT_DEPLOYED: Rule = Rule {
    id: "not-deployed",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "Nothing deploys a file that has a KEDA object",
    explanation: "The kustomization in the file's folder does not list it. It is a note if the entry is \
        commented out, and for any other file that the repository's Flux or Argo CD objects do not lead to.",
    example: Example(""),
};

pub static UNSUBSTITUTED_VARIABLE: Rule = Rule {
    id: "unsubstituted-variable",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A `${NAME}` in a KEDA object is deployed as it is written",
    explanation: "Flux fills in variables only if the Kustomization sets some in `postBuild`, and Argo CD \
        only through a plugin. It is a warning for Argo CD, and if a Flux object outside the repository may add `postBuild`.",
    example: Example(""),
};
