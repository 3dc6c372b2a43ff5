{{/* Only what differs from the binary's defaults becomes a flag. */}}
{{- define "scaleguard.args" -}}
{{- $ports := include "scaleguard.ports" . | fromYaml }}
{{- $extra := include "scaleguard.extraFlags" . | splitList " " -}}
- serve
{{- range list
  (list "keda-version" .Values.keda.version "")
  (list "keda-namespace" (include "scaleguard.kedaNamespace" .) "")
  (list "watch-namespaces" (join "," .Values.watchNamespaces) "")
  (list "secret-access" .Values.secretAccess "watch")
  (list "hints" .Values.hints "verified")
  (list "grace-period" .Values.gracePeriod "5m")
  (list "lookup-timeout" .Values.lookupTimeout "2s")
  (list "cert-lifetime" .Values.certificate.lifetime "90d")
  (list "ca-lifetime" .Values.certificate.caLifetime "1095d")
  (list "client-names" (join "," .Values.clientCertificate.names) "")
  (list "log-format" .Values.log.format "text")
  (list "log-level" .Values.log.level "info")
}}
{{- if and (index . 1) (ne (index . 1) (index . 2)) }}
- {{ printf "--%s=%s" (index . 0) (index . 1) | quote }}
{{- end }}
{{- end }}
{{- /* extraArgs may give another address, and the binary takes each flag once. */}}
{{- range list (list "--listen" $ports.webhook 9443) (list "--admin-listen" $ports.admin 8080) }}
{{- if and (ne (int (index . 1)) (index . 2)) (not (has (first .) $extra)) }}
- {{ first . }}=[::]:{{ index . 1 }}
{{- end }}
{{- end }}
{{- if gt (int .Values.replicas) 1 }}
- --several-replicas
{{- end }}
{{- if .Values.config }}
- --config=/etc/scaleguard/config/config.yaml
{{- end }}
{{- if .Values.certificate.certManager.enabled }}
- --cert-dir=/etc/scaleguard/tls
{{- end }}
{{- with .Values.clientCertificate }}
{{- if and .caConfigMap (not .names) }}
{{- fail "clientCertificate.caConfigMap needs clientCertificate.names: a cluster's CA also signs each kubelet's certificate" }}
{{- else if .caConfigMap }}
- --client-ca=/etc/scaleguard/client-ca/ca.crt
{{- else if or .required .names }}
{{- fail "clientCertificate.required and clientCertificate.names need clientCertificate.caConfigMap" }}
{{- end }}
{{- if .required }}
- --require-client-cert
{{- end }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{/* extraArgs without the values after `=`, separated by spaces. */}}
{{- define "scaleguard.extraFlags" -}}
{{ range .Values.extraArgs }}{{ splitList "=" . | first }} {{ end }}
{{- end }}

{{/* KEDA's pods take 9443 and 8080 on the nodes wherever scaleguard needs hostNetwork. */}}
{{- define "scaleguard.ports" -}}
webhook: {{ (.Values.ports).webhook | default (.Values.hostNetwork | default false | ternary 9543 9443) | int }}
admin: {{ (.Values.ports).admin | default (.Values.hostNetwork | default false | ternary 9580 8080) | int }}
{{- end }}

{{/* Refuses the ports that the pod could not listen on. */}}
{{- define "scaleguard.checkPorts" -}}
{{- $ports := include "scaleguard.ports" . | fromYaml }}
{{- if eq $ports.webhook $ports.admin }}{{ fail "ports.webhook and ports.admin must differ" }}{{ end }}
{{- range $name, $port := $ports }}
  {{- if and $.Values.hostNetwork (has (int $port) (list 10248 10250)) }}
    {{- fail (printf "ports.%s: with hostNetwork, port %v is the kubelet's" $name $port) }}
  {{- end }}
{{- end }}
{{- end }}
