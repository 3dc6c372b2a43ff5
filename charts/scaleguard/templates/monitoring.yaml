{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "scaleguard.metadata" (list $ "scaleguard" .serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "scaleguard.labels" . | nindent 6 }}
  endpoints:
    # Without honorLabels, a broken object's namespace would be replaced with scaleguard's own.
    - {port: admin, honorLabels: true}
{{- end }}
{{- if .prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "scaleguard.metadata" (list $ "scaleguard" .prometheusRule.labels) }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "scaleguard.metadata" (list $ "scaleguard-dashboard" .dashboard.labels) }}
data:
  scaleguard.json: |
    {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
