# For each bug of core/src/engine/catalog/bugs.yaml: releases that have it and that lack it, objects that
# meet its condition, and look-alikes that it spares. The sketches are filled in by rules/bugs/tests.rs.

CVE-2026-77524: { has: [2.12.0, 2.20.2], lacks: [2.21.0] }
CVE-2026-77524 in legacy mode: { has: [2.21.0], lacks: [2.20.2] }
CVE-2025-68476: { has: [2.16.1, 2.17.2, 2.18.0, 2.18.2], lacks: [2.17.3, "2.17", 2.18.3, 2.19.0] }

custom-strategy-without-deduction:
  has: ["2.19", 2.20.1]
  lacks: [2.20.2]
  meets: [{ job: true, spec: "scalingStrategy: {strategy: custom, customScalingRunningJobPercentage: '0.5'}" }]
  spares:
    - { job: true, spec: "scalingStrategy: {strategy: custom}" }
    - { job: true, spec: "scalingStrategy: {strategy: accurate, customScalingRunningJobPercentage: '0.5'}" }
    - job: true
      spec: "scalingStrategy: {strategy: custom, customScalingRunningJobPercentage: '0.5', customScalingQueueLengthDeduction: 0}"
default-strategy-refused:
  has: [2.20.0, 2.20.1]
  lacks: [2.19.0, 2.20.2]
  meets: [{ job: true, spec: "scalingStrategy: {strategy: default}" }]
  spares: [{ job: true }]
restart-deletes-jobs:
  has: [2.14.0]
  lacks: [2.14.1]
  meets: [{ job: true }]
  spares: [{}, { job: true, spec: "rollout: {strategy: gradual}" }, { job: true, spec: "rolloutStrategy: gradual" }]

fallback-on-custom-kind:
  has: [2.17.0, 2.17.3]
  lacks: [2.16.1, 2.18.0]
  meets:
    - target: &rollout "apiVersion: argoproj.io/v1alpha1, kind: Rollout"
      spec: &current "fallback: {failureThreshold: 3, replicas: 4, behavior: currentReplicas}"
  spares: [{ spec: *current }, { target: *rollout, spec: &fallback "fallback: {failureThreshold: 3, replicas: 4}" }]
fallback-race:
  has: [2.13.0, 2.20.0]
  lacks: [2.12.1, 2.20.1]
  meets: [{ spec: *fallback, trigger: &two "type: kafka}, {type: redis" }]
  spares: [{ trigger: *two }, { spec: *fallback, trigger: "type: kafka}, {type: cpu" }]
fallback-at-zero:
  has: [2.17.0, 2.18.3]
  lacks: [2.16.1, 2.19.0]
  meets: [{ spec: *fallback }, { spec: "fallback: {replicas: 4}, minReplicaCount: 2, idleReplicaCount: 0" }]
  spares: [{}, { spec: "fallback: {replicas: 4}, minReplicaCount: 1" }, { spec: "fallback: {replicas: 0}" }, { spec: *current }]
fallback-drops-fraction:
  has: [2.14.0, 2.17.3]
  lacks: [2.13.1, 2.18.0]
  meets: [{ spec: *fallback, trigger: &fraction "type: prometheus, metadata: {threshold: '0.5'}" }]
  spares: [{ trigger: *fraction }, { spec: *fallback, trigger: "type: prometheus, metadata: {threshold: '2.0'}" }]
fallback-with-formula:
  has: [2.13.1]
  lacks: [2.14.0]
  meets: [{ spec: &both "fallback: {replicas: 4}, advanced: {scalingModifiers: {formula: a, target: '2'}}" }]
  spares: [{ spec: *fallback }]
fallback-with-fractional-formula-target:
  has: [2.14.0, 2.21.1]
  lacks: [2.13.1]
  meets:
    - { spec: "fallback: {replicas: 4}, advanced: {scalingModifiers: {formula: a, target: '0.8'}}" }
    - { spec: "fallback: {replicas: 4}, advanced: {scalingModifiers: {formula: a, target: '2.0'}}" }
  spares: [{ spec: *both }, { spec: &formula "advanced: {scalingModifiers: {formula: a, target: '0.8'}}" }]
fallback-refused:
  has: [2.17.0]
  lacks: [2.16.1, 2.17.1]
  meets: [{ spec: *fallback }]
  spares: [{}, { spec: *both }, { spec: *fallback, trigger: "type: kafka}, {type: redis, metricType: AverageValue" }]

one-way-pause-stays:
  has: [2.18.0, 2.18.1]
  lacks: [2.17.3, 2.18.2]
  meets: [{ annotations: &one-way "autoscaling.keda.sh/paused-scale-in: 'true'" }]
  spares:
    - {}
    - annotations: *one-way
      spec: "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {selectPolicy: Max}}}}"
pause-race:
  has: [2.18.1]
  lacks: [2.18.2]
  meets: [{ annotations: "autoscaling.keda.sh/paused-replicas: '0'" }]
  spares: [{ annotations: *one-way }]

secrets-manager-without-login:
  has: [2.13.0, 2.20.1]
  lacks: [2.20.2]
  meets: [{ authentication: "awsSecretManager: {secrets: [{parameter: a, name: a}]}" }]
  spares:
    - { authentication: &own-role "awsSecretManager: {podIdentity: {provider: aws}, secrets: [{parameter: a, name: a}]}" }
    - { authentication: "awsSecretManager: {secrets: []}" }
secrets-manager-ignores-role:
  has: [2.15.1]
  lacks: [2.16.0]
  meets:
    - { authentication: "awsSecretManager: {podIdentity: {provider: aws, roleArn: r}, secrets: [{parameter: a, name: a}]}" }
  spares: [{ authentication: *own-role }]
vault-certificates-differ:
  has: [2.13.0, 2.15.0]
  lacks: [2.15.1]
  meets: [{ authentication: "hashiCorpVault: {secrets: [{parameter: cert, path: p, type: pki}, {parameter: key, path: p, type: pki}]}" }]
  spares: [{ authentication: "hashiCorpVault: {secrets: [{parameter: cert, path: p}, {parameter: key, path: p}]}" }]

key-password-without-pem:
  has: [2.12.0, 2.21.1, "2.21"]
  lacks: []
  meets:
    - { trigger: "type: kafka", secret: { tls: enable, cert: c, key: TFMwdA, keyPassword: p } }
    - { trigger: "type: redis", secret: { tls: enable, cert: c, key: TFMwdA, keyPassword: p } }
  spares:
    - { trigger: "type: kafka", secret: { cert: c, key: TFMwdA, keyPassword: p } }
    - { trigger: "type: kafka", secret: { tls: enable, cert: c, key: "-----BEGIN EXAMPLE-----\nAA\n", keyPassword: p } }

aws-regions-share-a-client:
  has: [2.13.0, 2.16.1]
  lacks: [2.12.1, 2.17.0]
  meets:
    - authentication: &aws "podIdentity: {provider: aws}"
      trigger: "type: aws-sqs-queue, metadata: {awsRegion: a}}, {type: aws-dynamodb, metadata: {awsRegion: b}, authenticationRef: {name: auth}"
  spares:
    - authentication: *aws
      trigger: "type: aws-sqs-queue, metadata: {awsRegion: a}}, {type: aws-dynamodb, metadata: {awsRegion: a}, authenticationRef: {name: auth}"
    - authentication: *aws
      trigger: "type: aws-sqs-queue, metadata: {awsRegion: a}}, {type: aws-dynamodb, metadata: {awsRegion: b}"
aws-session-token-dropped:
  has: [2.12.1]
  lacks: [2.13.0]
  meets: [{ trigger: "type: aws-sqs-queue", secret: { awsSessionToken: t } }]
  spares: [{ trigger: "type: aws-sqs-queue" }]
cloudwatch-dimensions-not-split:
  has: [2.15.0, 2.15.1]
  lacks: [2.14.1, 2.16.0]
  meets: [{ trigger: "type: aws-cloudwatch, metadata: {dimensionName: 'a;b'}" }]
  spares: [{ trigger: "type: aws-cloudwatch, metadata: {dimensionName: 'a,b'}" }]
sqs-queue-from-variable:
  has: [2.17.0]
  lacks: [2.16.1, 2.17.1]
  meets: [{ trigger: "type: aws-sqs-queue, metadata: {queueURLFromEnv: QUEUE}" }]
  spares: [{ trigger: "type: aws-sqs-queue, metadata: {queueURL: jobs, queueURLFromEnv: QUEUE}" }]

blob-pattern-with-slash:
  has: [2.20.1]
  lacks: [2.20.2]
  meets: [{ trigger: "type: azure-blob, metadata: {globPattern: '/in/*'}" }]
  spares: [{ trigger: "type: azure-blob, metadata: {globPattern: 'in/*'}" }]
pipelines-jobs-counted-twice:
  has: [2.20.0, 2.20.2]
  lacks: [2.19.0, 2.21.0]
  meets: [{ job: true, trigger: &pipelines "type: azure-pipelines" }]
  spares: [{ job: true }, { job: true, trigger: *pipelines, spec: "scalingStrategy: {strategy: accurate}" }]
pipelines-busy-agents-removed:
  has: [2.20.0, 2.20.2]
  lacks: [2.19.0, 2.21.0]
  meets: [{ trigger: *pipelines }]
  spares: [{}, { job: true, trigger: *pipelines }]
pipelines-pool-with-space:
  has: [2.12.0]
  lacks: [2.12.1]
  meets: [{ trigger: "type: azure-pipelines, metadata: {poolName: a b}" }]
  spares: [{ trigger: "type: azure-pipelines, metadata: {poolName: a}" }]
servicebus-regex-counts-nothing:
  has: [2.17.0]
  lacks: [2.16.1, 2.17.1]
  meets: [{ trigger: "type: azure-servicebus, metadata: {useRegex: 'true'}" }]
  spares: [{ trigger: "type: azure-servicebus, metadata: {useRegex: 'true', operation: sum}" }, { trigger: "type: azure-servicebus" }]

cron-gives-one:
  has: [2.17.3]
  lacks: [2.18.0]
  meets: [{ trigger: "type: cron, name: a", spec: *formula }]
  spares: [{ trigger: "type: cron, name: a" }, { trigger: "type: cron, name: b", spec: *formula }]
datadog-ignores-fill-value:
  has: [2.18.0, 2.18.1]
  lacks: [2.17.3, 2.18.2]
  meets: [{ trigger: "type: datadog, metadata: {metricUnavailableValue: '0'}" }]
  spares: [{ trigger: "type: datadog" }]
datadog-agent-without-login:
  has: [2.15.0, 2.18.3]
  lacks: [2.19.0]
  meets: [{ trigger: &agent "type: datadog, metadata: {useClusterAgentProxy: 'true'}" }]
  spares: [{ trigger: *agent, secret: { authMode: bearer } }, { trigger: "type: datadog" }]
forgejo-always-active:
  has: [2.18.0, 2.19.0]
  lacks: [2.20.0]
  meets: [{ trigger: &forgejo "type: forgejo-runner" }]
  spares: [{ trigger: *forgejo, job: true }, { trigger: *forgejo, spec: "minReplicaCount: 1" }]
loki-drops-path:
  has: [2.19.0]
  lacks: [2.20.0]
  meets: [{ trigger: "type: loki, metadata: {serverAddress: 'http://gateway/logs'}" }]
  spares:
    - { trigger: "type: loki, metadata: {serverAddress: 'http://gateway/'}" }
    - { trigger: "type: loki, metadata: {serverAddress: 'http://gateway/loki/api/v1/query'}" }
metrics-api-reads-every-service:
  has: [2.19.0]
  lacks: [2.20.0]
  meets: [{ trigger: "type: metrics-api, metadata: {aggregateFromKubeServiceEndpoints: 'true'}" }]
  spares: [{ trigger: "type: metrics-api, metadata: {aggregateFromKubeServiceEndpoints: 'false'}" }]
prometheus-drops-aws-region:
  has: [2.13.0]
  lacks: [2.13.1]
  meets: [{ trigger: "type: prometheus, metadata: {awsRegion: a}" }]
  spares: [{ trigger: "type: prometheus" }]
pulsar-without-login:
  has: [2.12.0, 2.12.1]
  lacks: [2.11.2, 2.13.0]
  meets: [{ trigger: "type: pulsar" }]
  spares:
    - { trigger: "type: pulsar, metadata: {authModes: bearer}" }
    - { trigger: "type: pulsar, metadata: {tls: enable}", secret: { cert: c, key: k } }
rabbitmq-empty-queue-active:
  has: [2.18.0, 2.20.2]
  lacks: [2.21.0]
  meets: [{ trigger: &eta "type: rabbitmq, metadata: {mode: ExpectedQueueConsumptionTime}" }]
  spares: [{ trigger: *eta, spec: "minReplicaCount: 1" }, { trigger: "type: rabbitmq, metadata: {mode: QueueLength}" }]
rabbitmq-http-ignores-certificates:
  has: [2.13.1]
  lacks: [2.14.0]
  meets: [{ trigger: "type: rabbitmq", secret: { host: "https://a", tls: enable, ca: c } }]
  spares: [{ trigger: "type: rabbitmq", secret: { host: "amqps://a", tls: enable, ca: c } }]
temporal-api-key-without-tls:
  has: [2.17.0]
  lacks: [2.17.1]
  meets: [{ trigger: "type: temporal", secret: { apiKey: k } }]
  spares: [{ trigger: "type: temporal" }]
