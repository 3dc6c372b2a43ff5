# There is no caBundle and no path here: scaleguard writes them, and a GitOps tool would undo that.
# Only KEDA's kinds are matched, so nothing that scaleguard needs to start ever passes through it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: scaleguard
  annotations:
    # Without this, AKS rewrites namespaceSelector, and the next server-side apply conflicts.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: validate.scaleguard.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service: {name: scaleguard, namespace: scaleguard, port: 443}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, scaleguard]}
    # Finalizers can always be removed, even under Fail with every replica down.
    matchConditions:
      - name: not-terminating
        expression: "!has(object.metadata.deletionTimestamp)"
    rules:
      - apiGroups: [keda.sh]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [scaledobjects, scaledjobs, triggerauthentications, clustertriggerauthentications]

  # Warns that an authentication is still in use. Keep this one at Ignore: a delete must never stick.
  - name: warn-on-delete.scaleguard.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service: {name: scaleguard, namespace: scaleguard, port: 443}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, scaleguard]}
    rules:
      - apiGroups: [keda.sh]
        apiVersions: [v1alpha1]
        operations: [DELETE]
        resources: [triggerauthentications, clustertriggerauthentications]
