# The install in manifests/, with cert-manager in place of the built-in rotator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../manifests
  - certificates.yaml
labels:
  - pairs:
      app.kubernetes.io/name: scaleguard
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: scaleguard, namespace: scaleguard}
      spec:
        template:
          spec:
            containers:
              - name: scaleguard
                args: [serve, --several-replicas, --cert-dir=/etc/scaleguard/tls]
                volumeMounts:
                  - {name: tls, mountPath: /etc/scaleguard/tls, readOnly: true}
            volumes:
              - {name: tls, secret: {secretName: scaleguard-serving}}
  - patch: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata:
        name: scaleguard
        annotations:
          cert-manager.io/inject-ca-from: scaleguard/scaleguard-serving

  # Without the rotator, scaleguard writes no Secret.
  - target: {name: scaleguard-rotator}
    patch: |
      $patch: delete
      kind: Role
      metadata: {name: scaleguard-rotator}
