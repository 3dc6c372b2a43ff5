//! Fields that do not fit KEDA's CRDs.

use crate::engine::{
    finding::Severity,
    rules::{Example, Impact, Rule},
};

pub static UNKNOWN_FIELD: Rule = Rule {
    id: "unknown-field",
    severity: Severity::Error,
    impact: Impact::Misbehaves,
    summary: "A field is not in this KEDA version's CRD",
    explanation: "The field is misspelt, is indented under the wrong parent, or needs a newer KEDA. \
        `kubectl apply` refuses it, but a client that does not ask for strict validation has \
        it dropped, and KEDA then runs without the setting. The best-known case is \
        `authenticationRef.namespace`, which has never existed.",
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
-  maxReplicasCount: 5
+  maxReplicaCount: 5
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub static WRONG_TYPE: Rule = Rule {
    id: "wrong-type",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A value is not of the type that the CRD wants",
    explanation: "Every value in a trigger's `metadata`, and every label and annotation, must be a \
        string, so numbers and booleans need quotes. To kubectl, `yes`, `no`, `on` and `off` \
        are booleans too. `scaleguard fix` adds the quotes. Counts such as `maxReplicaCount` \
        are the opposite: they must have none.",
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
   triggers:
     - type: kubernetes-workload
       metadata:
         podSelector: app=web
-        value: 2
+        value: '2'
",
    ),
};

pub static MISSING_FIELD: Rule = Rule {
    id: "missing-field",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A field that the CRD requires is absent",
    explanation: "The API server refuses the object. A key with nothing after it is null, which counts \
        as absent: a trigger with no parameters needs `metadata: {}`.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   podIdentity:
+    provider: aws
     identityOwner: keda
",
    ),
};

pub static INVALID_VALUE: Rule = Rule {
    id: "invalid-value",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A value is outside what the CRD allows",
    explanation: "The API server refuses a word that is not in the field's list, a number outside its \
        range, and an `apiVersion` or `kind` that KEDA does not serve. Most of these limits \
        came with KEDA 2.20, so an object that is stored today can be refused after an \
        upgrade.",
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
   scalingStrategy:
-    strategy: acurate
+    strategy: accurate
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};
