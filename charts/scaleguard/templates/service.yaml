apiVersion: v1
kind: Service
{{ include "scaleguard.metadata" (list $ "scaleguard") }}
spec:
  sessionAffinity: ClientIP
  selector:
    {{- include "scaleguard.labels" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: admin, port: 8080, targetPort: admin}
