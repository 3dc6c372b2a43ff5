{{/* Names are fixed, because the rotator looks for them: a cluster has one release. */}}
{{- define "scaleguard.labels" -}}
app.kubernetes.io/name: scaleguard
{{- end }}

{{/* The metadata of a namespaced object. Takes (list $ name) or (list $ name labels). */}}
{{- define "scaleguard.metadata" -}}
metadata:
  name: {{ index . 1 }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels:
    {{- include "scaleguard.labels" . | nindent 4 }}
    {{- range slice . 2 }}
    {{- with . }}{{ toYaml . | nindent 4 }}{{ end }}
    {{- end }}
{{- end }}

{{/* The metadata of a cluster-wide object. Takes its name. */}}
{{- define "scaleguard.clusterMetadata" -}}
metadata:
  name: {{ . }}
  labels:
    {{- include "scaleguard.labels" . | nindent 4 }}
{{- end }}

{{/* The body of a binding. Takes (list $ kind name). */}}
{{- define "scaleguard.grant" -}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 1 }}, name: {{ index . 2 }}}
subjects:
  - {kind: ServiceAccount, name: scaleguard, namespace: {{ (first .).Release.Namespace | quote }}}
{{- end }}

{{/* The rules for the built-in makers of Secrets, and the configured ones. Takes (list $ clusterScoped). */}}
{{- define "scaleguard.makerRules" -}}
{{- $clusterScoped := last . }}
{{- $builtIn := (first .).Files.Get "files/secret-makers.yaml" | fromYaml }}
{{- range $group, $resources := get $builtIn (ternary "clusterScoped" "namespaced" $clusterScoped) }}
  - {apiGroups: [{{ $group }}], resources: {{ toJson $resources }}, verbs: [get, list, watch]}
{{- end }}
{{- range ((first .).Values.config | default dict).secretMakers }}
{{- if and (not (contains "*" (print .group .kind))) (eq (.clusterScoped | default false) $clusterScoped) }}
  {{- $resource := .resource | default (include "scaleguard.plural" (lower .kind)) }}
  - {apiGroups: [{{ quote .group }}], resources: [{{ quote $resource }}], verbs: [get, list, watch]}
{{- end }}
{{- end }}
{{- end }}

{{/* The regular English plural, which is the resource of most kinds. */}}
{{- define "scaleguard.plural" -}}
{{- if regexMatch "[^aeiou]y$" . }}{{ trimSuffix "y" . }}ies
{{- else if regexMatch "(s|x|ch|sh)$" . }}{{ . }}es
{{- else }}{{ . }}s
{{- end }}
{{- end }}

{{/* Nothing can be discovered in an install that is limited to some namespaces. */}}
{{- define "scaleguard.kedaNamespace" -}}
{{ .Values.keda.namespace | default (ternary "" "keda" (empty .Values.watchNamespaces)) }}
{{- end }}

{{/* What the two webhooks for KEDA's kinds have in common. scaleguard writes the caBundle and the secret path. */}}
{{- define "scaleguard.webhook" -}}
admissionReviewVersions: [v1]
sideEffects: None
timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
clientConfig:
  service: {name: scaleguard, namespace: {{ quote .Release.Namespace }}, port: 443}
namespaceSelector:
  matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: {{ append .Values.webhook.excludeNamespaces .Release.Namespace | uniq | toJson }}
    {{- with .Values.watchNamespaces }}
    - key: kubernetes.io/metadata.name
      operator: In
      values: {{ toJson . }}
    {{- end }}
{{- with .Values.webhook.objectSelector }}
objectSelector: {{ toJson . }}
{{- end }}
{{- end }}
