# A Kustomization that is ready only when its KEDA objects scale.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/shop
  interval: 10m
  prune: true
  wait: true
  timeout: 3m
  # There is no `failed`: KEDA's status is stale for a moment, and would fail the deploy that mends it.
  healthCheckExprs:
    - apiVersion: keda.sh/v1alpha1
      kind: ScaledObject
      current: >-
        status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
        (status.conditions.exists(c, c.type == 'Paused' && c.status == 'True') ||
        !status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True' ||
        c.type == 'HPAActive' && c.status == 'False'))
    - apiVersion: keda.sh/v1alpha1
      kind: ScaledJob
      current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
