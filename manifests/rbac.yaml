apiVersion: v1
kind: ServiceAccount
metadata:
  name: scaleguard
  namespace: scaleguard
---
# What lives outside namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scaleguard
rules:
  # A trigger may name one.
  - apiGroups: [keda.sh]
    resources: [clustertriggerauthentications]
    verbs: [get, list, watch]
  # A namespace's label sets its mode.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  # Nothing scales unless KEDA serves the external metrics API.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list, watch]
  # A hint names a Secret's keys only to a user who may read them.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # scaleguard keeps the caBundle and the secret path of this one configuration.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [scaleguard]
    verbs: [get, list, watch, patch]
  # These make Secrets in namespaces, and have none themselves.
  - {apiGroups: [cloudplatform.gcp.upbound.io], resources: [serviceaccountkeys], verbs: [get, list, watch]}
  - {apiGroups: [elasticache.aws.upbound.io], resources: [replicationgroups], verbs: [get, list, watch]}
  - {apiGroups: [external-secrets.io], resources: [clusterexternalsecrets], verbs: [get, list, watch]}
  - {apiGroups: [iam.aws.upbound.io], resources: [accesskeys], verbs: [get, list, watch]}
  - {apiGroups: [rds.aws.upbound.io], resources: [instances, clusters], verbs: [get, list, watch]}
  - {apiGroups: [servicebus.azure.upbound.io], resources: [namespaceauthorizationrules], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: scaleguard
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scaleguard}
subjects:
  - {kind: ServiceAccount, name: scaleguard, namespace: scaleguard}
---
# What lives in the namespaces that scaleguard guards, and in KEDA's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scaleguard-namespaced
rules:
  # The objects that are judged, and those that they name or clash with.
  - apiGroups: [keda.sh]
    resources: [scaledobjects, scaledjobs, triggerauthentications]
    verbs: [get, list, watch]
  # A target's pod template gives a trigger its env. KEDA's Deployment gives its version.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, replicasets]
    verbs: [get, list, watch]
  # Another autoscaler may already own the target.
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  # Default requests count for cpu and memory triggers; authentications name the other two.
  - apiGroups: [""]
    resources: [limitranges, serviceaccounts, configmaps]
    verbs: [get, list, watch]
  # Watched by metadata only, and read when referenced or when Helm is installing a release.
  # RBAC cannot express that: this rule allows reading every Secret.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  # Only KEDA's operator pods are watched, to see whether a cloud identity was injected.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # Each of these makes a Secret or ConfigMap that may not exist yet.
  - {apiGroups: [access.strimzi.io], resources: [kafkaaccesses], verbs: [get, list, watch]}
  - {apiGroups: [bitnami.com], resources: [sealedsecrets], verbs: [get, list, watch]}
  - {apiGroups: [cache.azure.com], resources: [redis], verbs: [get, list, watch]}
  - {apiGroups: [cert-manager.io], resources: [certificates], verbs: [get, list, watch]}
  - {apiGroups: [dbformysql.azure.com], resources: [flexibleservers], verbs: [get, list, watch]}
  - {apiGroups: [dbforpostgresql.azure.com], resources: [flexibleservers], verbs: [get, list, watch]}
  - {apiGroups: [eventhub.azure.com], resources: [namespaces, namespacesauthorizationrules, namespaceseventhubsauthorizationrules], verbs: [get, list, watch]}
  - {apiGroups: [external-secrets.io], resources: [externalsecrets], verbs: [get, list, watch]}
  - {apiGroups: [isindir.github.com], resources: [sopssecrets], verbs: [get, list, watch]}
  - {apiGroups: [kafka.strimzi.io], resources: [kafkausers, kafkas], verbs: [get, list, watch]}
  - {apiGroups: [onepassword.com], resources: [onepassworditems], verbs: [get, list, watch]}
  - {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [get, list, watch]}
  - {apiGroups: [rabbitmq.com], resources: [rabbitmqclusters, users], verbs: [get, list, watch]}
  - {apiGroups: [ricoberger.de], resources: [vaultsecrets], verbs: [get, list, watch]}
  - {apiGroups: [secrets-store.csi.x-k8s.io], resources: [secretproviderclasses], verbs: [get, list, watch]}
  - {apiGroups: [secrets.doppler.com], resources: [dopplersecrets], verbs: [get, list, watch]}
  - {apiGroups: [secrets.hashicorp.com], resources: [vaultstaticsecrets, vaultdynamicsecrets, vaultpkisecrets, hcpvaultsecretsapps], verbs: [get, list, watch]}
  - {apiGroups: [secrets.infisical.com], resources: [infisicalsecrets, infisicaldynamicsecrets, infisicalstaticsecrets], verbs: [get, list, watch]}
  - {apiGroups: [servicebus.azure.com], resources: [namespaces, namespacesauthorizationrules], verbs: [get, list, watch]}
  - {apiGroups: [spv.no], resources: [azurekeyvaultsecrets], verbs: [get, list, watch]}
  - {apiGroups: [storage.azure.com], resources: [storageaccounts], verbs: [get, list, watch]}
  # A stored object that stays broken gets a Warning Event. KEDA's own Events say why a trigger fails.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: scaleguard-namespaced
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scaleguard-namespaced}
subjects:
  - {kind: ServiceAccount, name: scaleguard, namespace: scaleguard}
---
# Custom scale targets. To add a kind, make a ClusterRole like the one for Argo Rollouts below.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scaleguard-targets
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        scaleguard.io/aggregate-to-targets: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: scaleguard-targets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scaleguard-targets}
subjects:
  - {kind: ServiceAccount, name: scaleguard, namespace: scaleguard}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scaleguard-targets-argo-rollouts
  labels:
    scaleguard.io/aggregate-to-targets: "true"
rules:
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scaleguard-rotator
  namespace: scaleguard
rules:
  # The rotator's one Secret. It is created by server-side apply, so the name limits that too.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [scaleguard-tls]
    verbs: [get, list, watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: scaleguard-rotator
  namespace: scaleguard
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scaleguard-rotator}
subjects:
  - {kind: ServiceAccount, name: scaleguard, namespace: scaleguard}
