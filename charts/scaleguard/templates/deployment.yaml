{{- include "scaleguard.checkPorts" . }}
{{- $ports := include "scaleguard.ports" . | fromYaml }}
{{- $volumes := include "scaleguard.volumes" . | fromYamlArray }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- if .Values.config }}
{{- $_ := set $annotations "scaleguard.io/config-checksum" (include "scaleguard.config" . | sha256sum) }}
apiVersion: v1
kind: ConfigMap
{{ include "scaleguard.metadata" (list $ "scaleguard") }}
data:
  config.yaml: |
    {{- include "scaleguard.config" . | nindent 4 }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "scaleguard.metadata" (list $ "scaleguard") }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.hostNetwork }}
    # A new pod may have no node until an old one frees its ports.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "scaleguard.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "scaleguard.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: scaleguard
      {{- include "scaleguard.pod" . | nindent 6 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "scaleguard.labels" . | nindent 14 }}
      containers:
        - name: scaleguard
          {{- include "scaleguard.container" . | nindent 10 }}
          args:
            {{- include "scaleguard.args" . | nindent 12 }}
          ports:
            - {name: webhook, containerPort: {{ $ports.webhook }}}
            - {name: admin, containerPort: {{ $ports.admin }}}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 3
            failureThreshold: 6
      {{- with $volumes }}
          volumeMounts:
            {{- range . }}
            - {name: {{ .name }}, mountPath: /etc/scaleguard/{{ .name }}, readOnly: true}
            {{- end }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "scaleguard.metadata" (list $ "scaleguard") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "scaleguard.labels" . | nindent 6 }}
