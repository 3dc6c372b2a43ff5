# Warns of a change to a Secret, ConfigMap, workload or HPA that breaks a KEDA object.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ValidatingWebhookConfiguration, name: scaleguard}
    patch: |
      - op: add
        path: /webhooks/-
        value:
          name: warn-on-change.scaleguard.io
          admissionReviewVersions: [v1]
          sideEffects: None
          # Keep these two: most writes in the cluster wait for this webhook.
          failurePolicy: Ignore
          timeoutSeconds: 2
          clientConfig:
            service: {name: scaleguard, namespace: scaleguard, port: 443}
          namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: NotIn
                values: [kube-system, kube-public, kube-node-lease, scaleguard]
          # Helm's records of its releases.
          objectSelector:
            matchExpressions:
              - {key: owner, operator: NotIn, values: [helm]}
          rules:
            - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [secrets, configmaps]}
            - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [deployments, statefulsets]}
            - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], operations: [UPDATE, DELETE], resources: [rollouts]}
            - {apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE, UPDATE], resources: [horizontalpodautoscalers]}
