apiVersion: v1
kind: Service
metadata:
  name: scaleguard
  namespace: scaleguard
spec:
  # Each replica remembers its own dry runs, so an API server should stay with one replica.
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: scaleguard
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: admin, port: 8080, targetPort: admin}
