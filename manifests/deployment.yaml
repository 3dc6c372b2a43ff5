apiVersion: apps/v1
kind: Deployment
metadata:
  name: scaleguard
  namespace: scaleguard
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: scaleguard
  template:
    metadata:
      labels:
        app.kubernetes.io/name: scaleguard
    spec:
      serviceAccountName: scaleguard
      # The Service's variables would begin with SCALEGUARD_, as the flags' variables do.
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: scaleguard
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: scaleguard
          image: scaleguard:0.1.0
          imagePullPolicy: IfNotPresent
          args: [serve, --several-replicas]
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
          # No CPU limit: throttling would add its delay to every deploy.
          resources:
            requests: {cpu: 10m, memory: 48Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: scaleguard
  namespace: scaleguard
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: scaleguard
