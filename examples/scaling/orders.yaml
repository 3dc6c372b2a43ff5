apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orders
spec:
  scaleTargetRef:
    name: orders
  maxReplicaCount: 16
  fallback:
    failureThreshold: 3
    replicas: 4
  triggers:
    - type: prometheus
      name: queue
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: sum(orders_waiting)
        threshold: "10"
    - type: cron
      name: office
      metadata:
        timezone: Europe/Berlin
        start: 0 8 * * MON-FRI
        end: 0 18 * * MON-FRI
        desiredReplicas: "10"
