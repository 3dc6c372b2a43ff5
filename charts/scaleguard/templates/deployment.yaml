{{- $volumes := include "scaleguard.volumes" . | fromYamlArray }}
{{- $annotations := deepCopy .Values.podAnnotations }}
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
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "scaleguard.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "scaleguard.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: scaleguard
      enableServiceLinks: false
      {{- range $field, $value := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "scaleguard.labels" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: scaleguard
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "scaleguard.args" . | nindent 12 }}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: admin, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 3
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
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
