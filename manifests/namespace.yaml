apiVersion: v1
kind: Namespace
metadata:
  name: scaleguard
  labels:
    # The API server sets it too. Here it lets `kubectl delete -k` leave the namespace out.
    kubernetes.io/metadata.name: scaleguard
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
