{{/* The configuration file. YAML reads a bare `off` as false. */}}
{{- define "scaleguard.config" -}}
{{- $config := deepCopy (.Values.config | default dict) }}
{{- range $rule, $level := $config.rules }}
{{- if kindIs "bool" $level }}{{ $_ := set $config.rules $rule "off" }}{{ end }}
{{- end }}
{{- toYaml $config }}
{{- end }}
