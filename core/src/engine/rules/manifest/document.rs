//! Faults of a whole document.

use crate::engine::{
    finding::Severity,
    rules::{Example, Impact, Rule},
};

pub static SYNTAX: Rule = Rule {
    id: "invalid-yaml",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A document is not YAML or JSON that kubectl can read",
    explanation: "The other documents and files are still checked. A finding that depends on an object \
        which the broken document may define is lowered to a warning, and says so.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   podIdentity:
     provider: aws
-      identityOwner: keda
+    identityOwner: keda
",
    ),
};

pub static DUPLICATE_KEY: Rule = Rule {
    id: "duplicate-key",
    severity: Severity::Error,
    impact: Impact::Misbehaves,
    summary: "A key is written twice in one map",
    explanation: "kubectl keeps the last and drops the others without a word, so the API server never \
        sees the mistake. If the values are equal it is a warning. Two objects with no `---` \
        between them are a case of this: the second replaces the first.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: worker}
 spec:
   jobTargetRef:
     template:
       spec:
         containers: [{name: worker, image: worker}]
-  maxReplicaCount: 50
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
   maxReplicaCount: 5
",
    ),
};

pub static DUPLICATE_OBJECT: Rule = Rule {
    id: "duplicate-object",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A KEDA object is defined more than once",
    explanation: "Two documents have the same kind, namespace and name, and the one applied last \
        replaces the other. Both are checked. If they are meant for different clusters, \
        check the files of each cluster in a run of their own.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   podIdentity: {provider: aws}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
-metadata: {name: broker}
+metadata: {name: storage}
 spec:
   podIdentity: {provider: gcp}
",
    ),
};

pub static REMOVED_API: Rule = Rule {
    id: "removed-api",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "An object or a field is from KEDA 1.x",
    explanation: "KEDA 2 serves `keda.sh/v1alpha1` in place of `keda.k8s.io/v1alpha1`. In \
        `scaleTargetRef`, `deploymentName` became `name` and `containerName` became \
        `envSourceContainerName`. Jobs moved to the kind ScaledJob, and `scaleType` is gone. \
        A trigger parameter that named an env variable gained the suffix `FromEnv`, so the \
        triggers of a 1.x object are checked only once its `apiVersion` is changed.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
   template:
     spec:
       containers: [{name: worker, image: worker}]
 ---
-apiVersion: keda.k8s.io/v1alpha1
+apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef:
-    deploymentName: worker
+    name: worker
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};
