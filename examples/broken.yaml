apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef:
    name: worker
  triggers:
    - type: rabbitmq
      metadata:
        metricName: orders
        queueName: orders
        mode: QueueLength
        value: "20"
      authenticationRef:
        name: rabbit-auth
