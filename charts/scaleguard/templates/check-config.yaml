{{- /* The binary checks what the schema cannot. Without such values, an install waits for no pod. */}}
{{- $config := omit (.Values.config | default dict) "mode" "allowIgnoreAnnotation" "ownerLabel" | values | compact }}
{{- $lifetimes := regexMatch "--(ca|cert)-lifetime=" (include "scaleguard.args" .) }}
{{- /* The pod gets the configuration in an annotation, and those hold 256 KiB. */}}
{{- if and (or $config $lifetimes) (lt (len (toYaml .Values.config)) 250000) }}
{{- $template := include "scaleguard.checkConfigPod" . }}
apiVersion: batch/v1
kind: Job
{{- /* A Job's pod cannot be changed, so another pod needs another name under `kubectl apply`. */}}
{{ include "scaleguard.metadata" (list $ (print "scaleguard-check-config-" (sha256sum $template | trunc 8))) }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  # A sync in Argo CD would otherwise wait forever for an image that cannot be pulled.
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 3600
  template:
    {{- $template | nindent 4 }}
{{- end }}

{{- define "scaleguard.checkConfigPod" -}}
{{- /* The Service must not select this pod, and a mesh's sidecar would keep it from ending. */}}
{{- $labels := dict "app.kubernetes.io/name" "scaleguard-check-config" "sidecar.istio.io/inject" "false" }}
{{- /* The ConfigMap is not applied until the hook has passed. */}}
{{- $config := ternary "" (include "scaleguard.config" .) (empty .Values.config) }}
{{- $annotations := dict "scaleguard.io/config" $config "linkerd.io/inject" "disabled" -}}
metadata:
  labels: {{ merge $labels (.Values.podLabels | default dict) | toJson }}
  annotations: {{ merge $annotations (.Values.podAnnotations | default dict) | toJson }}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- include "scaleguard.pod" . | nindent 2 }}
  {{- /* Anti-affinity to the replicas could leave it no node. */}}
  {{- with (.Values.affinity | default dict).nodeAffinity }}
  affinity: {nodeAffinity: {{ toJson . }}}
  {{- end }}
  containers:
    - name: scaleguard
      {{- include "scaleguard.container" . | nindent 6 }}
      args:
        {{- include "scaleguard.args" . | nindent 8 }}
        - --dry-run
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - {name: config, mountPath: /etc/scaleguard/config, readOnly: true}
  volumes:
    - name: config
      downwardAPI:
        items:
          - path: config.yaml
            fieldRef: {fieldPath: "metadata.annotations['scaleguard.io/config']"}
{{- end }}
