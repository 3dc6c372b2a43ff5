# The kinds whose controllers make a Secret or ConfigMap. The configuration's `secretMakers` has the
# same format, and an entry there replaces the one of its kind here.
#
# group, kind      `*` at the start of a group, or as the kind, makes the entry a pattern. It covers
#                  files and Helm releases. In a cluster, only the kinds that are named are watched.
# resource         The plural, if it is not the regular English one.
# clusterScoped    Default: false.
# makes            What an object of the kind creates. Without it, the patterns say.
#
# Each entry of `makes` has the keys below. A path names a field, as in `spec.secretName`, and `*` in
# it means every item of a list or map. In a template, `{path}` stands for that field's value.
#
# name                Required. Templates for the name. The first whose fields are all set is used.
# kind                Secret (the default) or ConfigMap.
# kindAt              The path of a field that holds the kind.
# each                A path. One is created for each value there, and the other paths start from it.
# namespaces          Paths of namespace names or selectors. Default: the object's namespace.
# keys                Templates for its keys. Default: any key.
# keysOf              Paths of maps whose keys it gets.
# moreKeysIf          Paths. If one of these fields is set, it may have other keys too.
# annotationsAt       The path of the annotations that it gets, which may have it copied.
# externalSecretSpec  The path of an embedded ExternalSecret spec, from which the keys are taken.

- group: external-secrets.io
  kind: ExternalSecret
  resource: externalsecrets
  makes:
    - name: ["{spec.target.name}", "{metadata.name}"]
      kindAt: spec.target.manifest.kind
      annotationsAt: spec.target.template.metadata.annotations
      externalSecretSpec: spec
- group: external-secrets.io
  kind: ClusterExternalSecret
  resource: clusterexternalsecrets
  clusterScoped: true
  makes:
    - name: ["{spec.externalSecretSpec.target.name}", "{spec.externalSecretName}", "{metadata.name}"]
      namespaces: [spec.namespaces.*, spec.namespaceSelectors.*, spec.namespaceSelector]
      kindAt: spec.externalSecretSpec.target.manifest.kind
      externalSecretSpec: spec.externalSecretSpec

- group: bitnami.com
  kind: SealedSecret
  resource: sealedsecrets
  makes:
    - name: ["{metadata.name}"]
      keysOf: [spec.encryptedData, spec.template.data]
      moreKeysIf: [spec.data]
      annotationsAt: spec.template.metadata.annotations

- group: cert-manager.io
  kind: Certificate
  resource: certificates
  makes:
    - name: ["{spec.secretName}"]
      keys: [tls.crt, tls.key, ca.crt]
      moreKeysIf: [spec.keystores, spec.additionalOutputFormats.*]
      annotationsAt: spec.secretTemplate.annotations

- {group: secrets-store.csi.x-k8s.io, kind: SecretProviderClass, resource: secretproviderclasses, makes: [
    {each: spec.secretObjects.*, name: ["{secretName}"], keys: ["{data.*.key}"]}]}

- {group: secrets.hashicorp.com, kind: VaultStaticSecret, resource: vaultstaticsecrets, makes: &vault [
    {name: ["{spec.destination.name}"]}]}
- {group: secrets.hashicorp.com, kind: VaultDynamicSecret, resource: vaultdynamicsecrets, makes: *vault}
- {group: secrets.hashicorp.com, kind: VaultPKISecret, resource: vaultpkisecrets, makes: *vault}
- {group: secrets.hashicorp.com, kind: HCPVaultSecretsApp, resource: hcpvaultsecretsapps, makes: *vault}

- {group: onepassword.com, kind: OnePasswordItem, resource: onepassworditems, makes: &namesake [
    {name: ["{metadata.name}"]}]}
- {group: ricoberger.de, kind: VaultSecret, resource: vaultsecrets, makes: *namesake}

- group: spv.no
  kind: AzureKeyVaultSecret
  resource: azurekeyvaultsecrets
  makes:
    - {each: spec.output.secret, name: ["{name}"], keys: ["{dataKey}"], moreKeysIf: [type]}
    - {kind: ConfigMap, each: spec.output.configMap, name: ["{name}"], keys: ["{dataKey}"]}

- group: secrets.infisical.com
  kind: InfisicalSecret
  resource: infisicalsecrets
  makes:
    - &infisical {each: spec.managedSecretReference, name: ["{secretName}"], namespaces: [secretNamespace]}
    - {each: spec.managedKubeSecretReferences.*, name: ["{secretName}"], namespaces: [secretNamespace]}
    - {kind: ConfigMap, each: spec.managedKubeConfigMapReferences.*, name: ["{configMapName}"], namespaces: [configMapNamespace]}
- {group: secrets.infisical.com, kind: InfisicalDynamicSecret, resource: infisicaldynamicsecrets, makes: [*infisical]}
- group: secrets.infisical.com
  kind: InfisicalStaticSecret
  resource: infisicalstaticsecrets
  makes:
    - {each: spec.targets.*, name: ["{name}"], namespaces: [namespace], kindAt: kind}

- {group: secrets.doppler.com, kind: DopplerSecret, resource: dopplersecrets, makes: [
    {each: spec.managedSecret, name: ["{name}"], namespaces: [namespace]}]}

- {group: isindir.github.com, kind: SopsSecret, resource: sopssecrets, makes: [
    {each: spec.secretTemplates.*, name: ["{name}"], keysOf: [data, stringData]}]}

- group: postgresql.cnpg.io
  kind: Cluster
  resource: clusters
  makes:
    - name: ["{metadata.name}-app"]
    - name: ["{metadata.name}-superuser"]
    - name: ["{metadata.name}-ca"]
    - name: ["{metadata.name}-server"]
    - name: ["{metadata.name}-replication"]

- {group: kafka.strimzi.io, kind: KafkaUser, resource: kafkausers, makes: *namesake}
- {group: kafka.strimzi.io, kind: Kafka, resource: kafkas, makes: [
    {name: ["{metadata.name}-cluster-ca-cert"]}, {name: ["{metadata.name}-clients-ca-cert"]}]}
- {group: access.strimzi.io, kind: KafkaAccess, resource: kafkaaccesses, makes: [
    {name: ["{spec.secretName}", "{metadata.name}"]}]}

- {group: rabbitmq.com, kind: RabbitmqCluster, resource: rabbitmqclusters, makes: [
    {name: ["{metadata.name}-default-user"]}]}
- {group: rabbitmq.com, kind: User, resource: users, makes: [{name: ["{metadata.name}-user-credentials"]}]}

# Azure Service Operator and Crossplane have hundreds of kinds. Files and Helm releases are read by
# these patterns; in a cluster, only the kinds that are named below them are watched.
- group: "*.azure.com"
  kind: "*"
  makes:
    - {each: spec.operatorSpec.secrets.*, name: ["{name}"], keys: ["{key}"]}
    - {each: spec.operatorSpec.secretExpressions.*, name: ["{name}"], keys: ["{key}"]}
    - {kind: ConfigMap, each: spec.operatorSpec.configMaps.*, name: ["{name}"], keys: ["{key}"]}
    - {kind: ConfigMap, each: spec.operatorSpec.configMapExpressions.*, name: ["{name}"], keys: ["{key}"]}
- {group: "*", kind: "*", makes: [{each: spec.writeConnectionSecretToRef, name: ["{name}"], namespaces: [namespace]}]}

- {group: servicebus.azure.com, kind: Namespace, resource: namespaces}
- {group: servicebus.azure.com, kind: NamespacesAuthorizationRule, resource: namespacesauthorizationrules}
- {group: eventhub.azure.com, kind: Namespace, resource: namespaces}
- {group: eventhub.azure.com, kind: NamespacesAuthorizationRule, resource: namespacesauthorizationrules}
- {group: eventhub.azure.com, kind: NamespacesEventhubsAuthorizationRule, resource: namespaceseventhubsauthorizationrules}
- {group: storage.azure.com, kind: StorageAccount, resource: storageaccounts}
- {group: cache.azure.com, kind: Redis, resource: redis}
- {group: dbforpostgresql.azure.com, kind: FlexibleServer, resource: flexibleservers}
- {group: dbformysql.azure.com, kind: FlexibleServer, resource: flexibleservers}

- {group: iam.aws.upbound.io, kind: AccessKey, resource: accesskeys, clusterScoped: true}
- {group: rds.aws.upbound.io, kind: Instance, resource: instances, clusterScoped: true}
- {group: rds.aws.upbound.io, kind: Cluster, resource: clusters, clusterScoped: true}
- {group: elasticache.aws.upbound.io, kind: ReplicationGroup, resource: replicationgroups, clusterScoped: true}
- {group: servicebus.azure.upbound.io, kind: NamespaceAuthorizationRule, resource: namespaceauthorizationrules, clusterScoped: true}
- {group: cloudplatform.gcp.upbound.io, kind: ServiceAccountKey, resource: serviceaccountkeys, clusterScoped: true}
