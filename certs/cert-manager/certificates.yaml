apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: scaleguard-self-signed
  namespace: scaleguard
spec:
  selfSigned: {}
---
# A CA that keeps its key, so that the caBundle and a mounted certificate, which lags, always agree.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: scaleguard-ca
  namespace: scaleguard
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
metadata:
  name: scaleguard-ca
  namespace: scaleguard
spec:
  ca: {secretName: scaleguard-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: scaleguard-serving
  namespace: scaleguard
spec:
  secretName: scaleguard-serving
  dnsNames: [scaleguard.scaleguard.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {name: scaleguard-ca}
