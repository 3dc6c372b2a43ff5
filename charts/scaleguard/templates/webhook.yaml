apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "scaleguard.clusterMetadata" "scaleguard" }}
  {{- if .Values.certificate.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/scaleguard-serving
  {{- end }}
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
