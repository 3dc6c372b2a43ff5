# The shape of KEDA's kinds, derived from the CRDs of KEDA 2.0 to 2.21 (config/crd/bases in
# kedacore/keda; Apache-2.0, the KEDA authors). `metadata` is Kubernetes' ObjectMeta.
#
#   is        string, boolean, int32, int64, quantity, {list: X}, {map: X} or {object: FIELDS}.
#             A field without it passes as it is: no rule reads that part of a job's template.
#   required  The CRD requires it and gives it no default.
#   since     The first release whose CRD has it, if its parent is older.
#   limits    By the release that brought each. A later one replaces the earlier.

scalingPolicy: &scalingPolicy
  object:
    periodSeconds: {is: int32, required: true}
    type: {is: string, required: true}
    value: {is: int32, required: true}

scalingRules: &scalingRules
  object:
    policies: {is: {list: *scalingPolicy}}
    selectPolicy: {is: string}
    stabilizationWindowSeconds: {is: int32}
    tolerance: {is: quantity, since: "2.18"}

behavior: &behavior
  object:
    scaleDown: {is: *scalingRules}
    scaleUp: {is: *scalingRules}

horizontalPodAutoscalerConfig: &horizontalPodAutoscalerConfig
  object:
    behavior: {is: *behavior}
    name: {is: string, since: "2.8"}

scalingModifiers: &scalingModifiers
  object:
    activationTarget: {is: string}
    formula: {is: string}
    metricType: {is: string, limits: {"2.17": {oneOf: [AverageValue, Value]}}}
    target: {is: string}

advanced: &advanced
  object:
    horizontalPodAutoscalerConfig: {is: *horizontalPodAutoscalerConfig}
    restoreToOriginalReplicaCount: {is: boolean}
    scalingModifiers: {is: *scalingModifiers, since: "2.12"}

fallback: &fallback
  object:
    behavior: {is: string, since: "2.17", limits: {"2.17": {oneOf: [static, currentReplicas, currentReplicasIfHigher, currentReplicasIfLower]}, "2.20": {oneOf: [static, currentReplicas, currentReplicasIfHigher, currentReplicasIfLower, scalingModifiers]}}}
    failureThreshold: {is: int32, required: true, limits: {"2.20": {atLeast: 0}}}
    replicas: {is: int32, required: true, limits: {"2.20": {atLeast: 0}}}

scaleTargetRef: &scaleTargetRef
  object:
    apiVersion: {is: string}
    envSourceContainerName: {is: string}
    kind: {is: string}
    name: {is: string, required: true, limits: {"2.20": notEmpty}}

authenticationRef: &authenticationRef
  object:
    kind: {is: string, since: "2.1", limits: {"2.20": {oneOf: [TriggerAuthentication, ClusterTriggerAuthentication]}}}
    name: {is: string, required: true}

trigger: &trigger
  object:
    authenticationRef: {is: *authenticationRef}
    metadata: {is: {map: string}, required: true}
    metricType: {is: string, since: "2.7"}
    name: {is: string}
    type: {is: string, required: true, limits: {"2.20": notEmpty}}
    useCachedMetrics: {is: boolean, since: "2.9"}

scaledObjectSpec: &scaledObjectSpec
  object:
    advanced: {is: *advanced}
    cooldownPeriod: {is: int32, limits: {"2.20": {atLeast: 0}}}
    fallback: {is: *fallback, since: "2.4"}
    idleReplicaCount: {is: int32, since: "2.4", limits: {"2.20": {atLeast: 0}}}
    initialCooldownPeriod: {is: int32, since: "2.14", limits: {"2.20": {atLeast: 0}}}
    maxReplicaCount: {is: int32, limits: {"2.20": {atLeast: 1}}}
    minReplicaCount: {is: int32, limits: {"2.20": {atLeast: 0}}}
    pollingInterval: {is: int32, limits: {"2.20": {atLeast: 1}}}
    scaleTargetRef: {is: *scaleTargetRef, required: true}
    triggers: {is: {list: *trigger}, required: true, limits: {"2.20": notEmpty}}

keyRef: &keyRef
  object:
    key: {is: string, required: true}
    name: {is: string}
    optional: {is: boolean}

valueFrom: &valueFrom
  object:
    configMapKeyRef: {is: *keyRef}
    fieldRef: {}
    fileKeyRef: {}
    resourceFieldRef: {}
    secretKeyRef: {is: *keyRef}

env: &env
  object:
    name: {is: string, required: true}
    value: {is: string}
    valueFrom: {is: *valueFrom}

sourceRef: &sourceRef
  object:
    name: {is: string}
    optional: {is: boolean}

envFrom: &envFrom
  object:
    configMapRef: {is: *sourceRef}
    prefix: {is: string}
    secretRef: {is: *sourceRef}

resources: &resources
  object:
    claims: {}
    limits: {is: {map: quantity}}
    requests: {is: {map: quantity}}

container: &container
  object:
    args: {is: {list: string}}
    command: {is: {list: string}}
    env: {is: {list: *env}}
    envFrom: {is: {list: *envFrom}}
    image: {is: string}
    imagePullPolicy: {}
    lifecycle: {}
    livenessProbe: {}
    name: {is: string, required: true}
    ports: {}
    readinessProbe: {}
    resizePolicy: {}
    resources: {is: *resources}
    restartPolicy: {is: string}
    restartPolicyRules: {}
    securityContext: {}
    startupProbe: {}
    stdin: {}
    stdinOnce: {}
    terminationMessagePath: {}
    terminationMessagePolicy: {}
    tty: {}
    volumeDevices: {}
    volumeMounts: {}
    workingDir: {}

podSpec: &podSpec
  object:
    activeDeadlineSeconds: {}
    affinity: {}
    automountServiceAccountToken: {}
    containers: {is: {list: *container}, required: true}
    dnsConfig: {}
    dnsPolicy: {}
    enableServiceLinks: {}
    ephemeralContainers: {}
    hostAliases: {}
    hostIPC: {}
    hostNetwork: {}
    hostPID: {}
    hostUsers: {}
    hostname: {}
    hostnameOverride: {}
    imagePullSecrets: {}
    initContainers: {is: {list: *container}}
    nodeName: {}
    nodeSelector: {is: {map: string}}
    os: {}
    overhead: {}
    preemptionPolicy: {}
    priority: {}
    priorityClassName: {}
    readinessGates: {}
    resourceClaims: {}
    resources: {is: *resources}
    restartPolicy: {is: string}
    runtimeClassName: {}
    schedulerName: {}
    schedulingGates: {}
    securityContext: {}
    serviceAccount: {is: string}
    serviceAccountName: {is: string}
    setHostnameAsFQDN: {}
    shareProcessNamespace: {}
    subdomain: {}
    terminationGracePeriodSeconds: {}
    tolerations: {}
    topologySpreadConstraints: {}
    volumes: {}
    workloadRef: {}

template: &template
  object:
    metadata: {}
    spec: {is: *podSpec}

jobTargetRef: &jobTargetRef
  object:
    activeDeadlineSeconds: {is: int64}
    backoffLimit: {is: int32}
    backoffLimitPerIndex: {}
    completionMode: {}
    completions: {is: int32}
    managedBy: {}
    manualSelector: {}
    maxFailedIndexes: {}
    parallelism: {is: int32}
    podFailurePolicy: {}
    podReplacementPolicy: {}
    selector: {}
    successPolicy: {}
    suspend: {}
    template: {is: *template, required: true}
    ttlSecondsAfterFinished: {is: int32}

rollout: &rollout
  object:
    propagationPolicy: {is: string, limits: {"2.20": {oneOf: [foreground, background]}}}
    strategy: {is: string, limits: {"2.20": {oneOf: [gradual, immediate]}}}

scalingStrategy: &scalingStrategy
  object:
    customScalingQueueLengthDeduction: {is: int32}
    customScalingRunningJobPercentage: {is: string}
    multipleScalersCalculation: {is: string, since: "2.5", limits: {"2.20": {oneOf: [min, avg, sum, max]}}}
    pendingPodConditions: {is: {list: string}, since: "2.4"}
    strategy: {is: string, limits: {"2.20": {oneOf: [default, custom, accurate, eager]}}}

scaledJobSpec: &scaledJobSpec
  object:
    envSourceContainerName: {is: string}
    failedJobsHistoryLimit: {is: int32, limits: {"2.20": {atLeast: 0}}}
    jobTargetRef: {is: *jobTargetRef, required: true}
    maxReplicaCount: {is: int32, limits: {"2.20": {atLeast: 1}}}
    minReplicaCount: {is: int32, since: "2.8", limits: {"2.20": {atLeast: 0}}}
    pollingInterval: {is: int32, limits: {"2.20": {atLeast: 1}}}
    rollout: {is: *rollout, since: "2.8"}
    rolloutStrategy: {is: string, since: "2.5", limits: {"2.20": {oneOf: [gradual, immediate]}}}
    scalingStrategy: {is: *scalingStrategy}
    successfulJobsHistoryLimit: {is: int32, limits: {"2.20": {atLeast: 0}}}
    triggers: {is: {list: *trigger}, required: true, limits: {"2.20": notEmpty}}

secretKeyRef: &secretKeyRef
  object:
    key: {is: string, required: true}
    name: {is: string, required: true}

secretValueFrom: &secretValueFrom
  object:
    secretKeyRef: {is: *secretKeyRef, required: true}

fromSecret: &fromSecret
  object:
    valueFrom: {is: *secretValueFrom, required: true}

awsSecretManagerCredentials: &awsSecretManagerCredentials
  object:
    accessKey: {is: *fromSecret, required: true}
    accessSecretKey: {is: *fromSecret, required: true}
    accessToken: {is: *fromSecret}

podIdentity: &podIdentity
  object:
    externalID: {is: string, since: "2.20"}
    identityAuthorityHost: {is: string, since: "2.14"}
    identityId: {is: string, since: "2.8"}
    identityOwner: {is: string, since: "2.13", limits: {"2.13": {oneOf: [keda, workload]}}}
    identityTenantId: {is: string, since: "2.14"}
    provider: {is: string, required: true, limits: {"2.13": {oneOf: [azure, azure-workload, gcp, aws, aws-eks, aws-kiam]}, "2.14": {oneOf: [azure, azure-workload, gcp, aws, aws-eks, aws-kiam, none]}, "2.15": {oneOf: [azure-workload, gcp, aws, aws-eks, none]}}}
    roleArn: {is: string, since: "2.13"}

awsSecretManagerSecrets: &awsSecretManagerSecrets
  object:
    name: {is: string, required: true}
    parameter: {is: string, required: true}
    secretKey: {is: string, since: "2.17"}
    versionId: {is: string}
    versionStage: {is: string}

awsSecretManager: &awsSecretManager
  object:
    credentials: {is: *awsSecretManagerCredentials}
    podIdentity: {is: *podIdentity}
    region: {is: string}
    secrets: {is: {list: *awsSecretManagerSecrets}, required: true, limits: {"2.20": notEmpty}}

cloud: &cloud
  object:
    activeDirectoryEndpoint: {is: string}
    keyVaultResourceURL: {is: string}
    type: {is: string, required: true}

azureKeyVaultCredentials: &azureKeyVaultCredentials
  object:
    clientId: {is: string, required: true}
    clientSecret: {is: *fromSecret, required: true}
    tenantId: {is: string, required: true}

azureKeyVaultSecrets: &azureKeyVaultSecrets
  object:
    name: {is: string, required: true}
    parameter: {is: string, required: true}
    version: {is: string}

azureKeyVault: &azureKeyVault
  object:
    cloud: {is: *cloud}
    credentials: {is: *azureKeyVaultCredentials}
    podIdentity: {is: *podIdentity, since: "2.9"}
    secrets: {is: {list: *azureKeyVaultSecrets}, required: true, limits: {"2.20": notEmpty}}
    vaultUri: {is: string, required: true}

boundServiceAccountToken: &boundServiceAccountToken
  object:
    parameter: {is: string, required: true}
    serviceAccountName: {is: string, required: true}

keyParameter: &keyParameter
  object:
    key: {is: string, required: true}
    name: {is: string, required: true}
    parameter: {is: string, required: true}

envParameter: &envParameter
  object:
    containerName: {is: string}
    name: {is: string, required: true}
    parameter: {is: string, required: true}

gcpSecretManagerCredentials: &gcpSecretManagerCredentials
  object:
    clientSecret: {is: *fromSecret, required: true}

gcpSecretManagerSecrets: &gcpSecretManagerSecrets
  object:
    id: {is: string, required: true}
    parameter: {is: string, required: true}
    version: {is: string}

gcpSecretManager: &gcpSecretManager
  object:
    credentials: {is: *gcpSecretManagerCredentials}
    podIdentity: {is: *podIdentity}
    secrets: {is: {list: *gcpSecretManagerSecrets}, required: true, limits: {"2.20": notEmpty}}

credential: &credential
  object:
    serviceAccount: {is: string}
    serviceAccountName: {is: string, since: "2.18"}
    token: {is: string}

pkiData: &pkiData
  object:
    altNames: {is: string}
    commonName: {is: string}
    format: {is: string}
    ipSans: {is: string}
    otherSans: {is: string}
    ttl: {is: string}
    uriSans: {is: string}

hashiCorpVaultSecrets: &hashiCorpVaultSecrets
  object:
    key: {is: string, required: true}
    parameter: {is: string, required: true}
    path: {is: string, required: true}
    pkiData: {is: *pkiData, since: "2.13"}
    type: {is: string, since: "2.13", limits: {"2.20": {oneOf: ["", secretV2, secret, pki]}}}

hashiCorpVault: &hashiCorpVault
  object:
    address: {is: string, required: true}
    authentication: {is: string, required: true, limits: {"2.20": {oneOf: [token, kubernetes]}}}
    credential: {is: *credential}
    mount: {is: string}
    namespace: {is: string, since: "2.5"}
    role: {is: string}
    secrets: {is: {list: *hashiCorpVaultSecrets}, required: true, limits: {"2.20": notEmpty}}

oauth2: &oauth2
  object:
    clientId: {is: string, required: true}
    clientSecret: {is: *fromSecret}
    scopes: {is: {list: string}}
    tokenUrl: {is: string, required: true}
    tokenUrlParams: {is: {map: string}}
    type: {is: string, limits: {"2.20": {oneOf: [clientCredentials]}}}

azureServicePrincipal: &azureServicePrincipal
  object:
    activeDirectoryEndpoint: {is: string}
    clientCertificate: {is: *fromSecret}
    clientCertificatePassword: {is: *fromSecret}
    clientId: {is: string, required: true}
    clientSecret: {is: *fromSecret}
    cloud: {is: string}
    tenantId: {is: string, required: true}

triggerAuthenticationSpec: &triggerAuthenticationSpec
  object:
    awsSecretManager: {is: *awsSecretManager, since: "2.13"}
    azureKeyVault: {is: *azureKeyVault, since: "2.7"}
    azureServicePrincipal: {is: *azureServicePrincipal, since: "2.21"}
    boundServiceAccountToken: {is: {list: *boundServiceAccountToken}, since: "2.17"}
    configMapTargetRef: {is: {list: *keyParameter}, since: "2.13"}
    env: {is: {list: *envParameter}}
    filePath: {is: string, since: "2.19"}
    gcpSecretManager: {is: *gcpSecretManager, since: "2.13"}
    hashiCorpVault: {is: *hashiCorpVault}
    oauth2: {is: *oauth2, since: "2.20"}
    podIdentity: {is: *podIdentity}
    secretTargetRef: {is: {list: *keyParameter}}

metadata: &metadata
  object:
    annotations: {is: {map: string}}
    generateName: {is: string}
    labels: {is: {map: string}}
    name: {is: string}
    namespace: {is: string}
    creationTimestamp: {}
    deletionGracePeriodSeconds: {}
    deletionTimestamp: {}
    finalizers: {}
    generation: {}
    managedFields: {}
    ownerReferences: {}
    resourceVersion: {}
    selfLink: {}
    uid: {}

ScaledObject:
  object:
    apiVersion: {}
    kind: {}
    metadata: {is: *metadata, required: true}
    spec: {is: *scaledObjectSpec, required: true}
    status: {}

ScaledJob:
  object:
    apiVersion: {}
    kind: {}
    metadata: {is: *metadata, required: true}
    spec: {is: *scaledJobSpec}
    status: {}

TriggerAuthentication: &authentication
  object:
    apiVersion: {}
    kind: {}
    metadata: {is: *metadata, required: true}
    spec: {is: *triggerAuthenticationSpec, required: true}
    status: {}

ClusterTriggerAuthentication: *authentication
