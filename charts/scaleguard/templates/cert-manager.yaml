{{- with .Values.certificate.certManager }}
{{- if .enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "scaleguard.metadata" (list $ "scaleguard-serving") }}
spec:
  secretName: scaleguard-serving
  dnsNames: [scaleguard.{{ $.Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ .issuerRef | default (dict "name" "scaleguard-ca") | toJson }}
{{- if not .issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "scaleguard.metadata" (list $ "scaleguard-ca") }}
spec:
  ca: {secretName: scaleguard-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "scaleguard.metadata" (list $ "scaleguard-ca") }}
spec:
  secretName: scaleguard-ca
  isCA: true
  commonName: scaleguard CA
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: scaleguard-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "scaleguard.metadata" (list $ "scaleguard-self-signed") }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
{{- end }}
