{{- /* Without this, AKS rewrites namespaceSelector, and the next server-side apply conflicts. */}}
{{- $annotations := dict "admissions.enforcer/disabled" "true" }}
{{- if .Values.certificate.certManager.enabled }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (print .Release.Namespace "/scaleguard-serving") }}
{{- end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: scaleguard
  labels: {{ merge (include "scaleguard.labels" . | fromYaml) (.Values.webhook.labels | default dict) | toJson }}
  annotations: {{ mergeOverwrite $annotations (.Values.webhook.annotations | default dict) | toJson }}
webhooks:
  - name: validate.scaleguard.io
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    {{- include "scaleguard.webhook" . | nindent 4 }}
    matchConditions:
      - name: not-terminating
        expression: "!has(object.metadata.deletionTimestamp)"
    rules:
      - apiGroups: [keda.sh]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [scaledobjects, scaledjobs, triggerauthentications, clustertriggerauthentications]
  - name: warn-on-delete.scaleguard.io
    failurePolicy: Ignore
    {{- include "scaleguard.webhook" . | nindent 4 }}
    rules:
      - apiGroups: [keda.sh]
        apiVersions: [v1alpha1]
        operations: [DELETE]
        resources: [triggerauthentications, clustertriggerauthentications]
  {{- if .Values.webhook.warnOnChange }}
  {{- $skipped := concat (list "kube-system" "kube-public" "kube-node-lease" .Release.Namespace) .Values.webhook.excludeNamespaces }}
  - name: warn-on-change.scaleguard.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: {{ min 2 .Values.webhook.timeoutSeconds }}
    clientConfig:
      service: {name: scaleguard, namespace: {{ quote .Release.Namespace }}, port: 443}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ uniq $skipped | toJson }}
        {{- with .Values.watchNamespaces }}
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ append . (include "scaleguard.kedaNamespace" $) | uniq | toJson }}
        {{- end }}
    objectSelector:
      matchExpressions:
        - {key: owner, operator: NotIn, values: [helm]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [secrets, configmaps]}
      - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [deployments, statefulsets]}
      - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], operations: [UPDATE, DELETE], resources: [rollouts]}
      - {apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE, UPDATE], resources: [horizontalpodautoscalers]}
  {{- end }}
