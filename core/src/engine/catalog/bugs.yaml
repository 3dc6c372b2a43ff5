# Bugs of KEDA whose condition can be seen in objects. docs/catalog.md describes the format.
# Older releases than 2.12.0 were not examined, so no bug starts before it.

# What `when` may ask, besides `formula` and `strategy`. See core/src/engine/rules/bugs/facts.rs.
facts:
  canBeAtZero: {}
  customTarget: {}
  fallback: { type: int }
  fallbackBehavior: {}
  severalMetrics: {}
  statesAverageValue: {}
  formulaTarget: {}
  hpaBehavior: {}
  pausedOneWay: {}
  pausedReplicas: {}
  statedStrategy: {}
  runningJobPercentage: {}
  queueLengthDeduction: {}
  rolloutStrategy: {}
  fractionalTarget: {}
  inFormula: {}
  otherAwsRegion: {}
  secretsManagerLogin: {}
  sharedVaultCertificate: {}
  legacyTokens: {}

bugs:
  CVE-2026-77524:
    since: "2.12.0"
    fixed: ["2.21.0"]
    harm: vulnerability
    symptom: whoever may create a TriggerAuthentication and a ScaledObject can obtain the operator's own token
    workaround: let only administrators create authentications
    link: https://github.com/kedacore/keda/security/advisories/GHSA-637c-6jxx-4rwm
  CVE-2026-77524 in legacy mode:
    since: "2.21.0"
    harm: vulnerability
    when: legacyTokens
    symptom: whoever may create a TriggerAuthentication and a ScaledObject can obtain the operator's own token
    workaround: give each token an audience, and remove --service-account-token-mode=legacy
    link: https://github.com/kedacore/keda/security/advisories/GHSA-637c-6jxx-4rwm
  CVE-2025-68476:
    since: "2.12.0"
    fixed: ["2.17.3", "2.18.3"]
    harm: vulnerability
    symptom: whoever may create a TriggerAuthentication and a ScaledObject can read any file of the operator's pod
    workaround: let only administrators create authentications
    link: https://github.com/kedacore/keda/pull/7334

  custom-strategy-without-deduction:
    since: "2.12.0"
    fixed: ["2.20.2"]
    harm: stops
    when: strategy == 'custom' && is(runningJobPercentage, parse-float) && !queueLengthDeduction
    at: spec.scalingStrategy
    symptom: a `custom` strategy without `customScalingQueueLengthDeduction` crashes the operator, which stops scaling for everyone
    workaround: "set `customScalingQueueLengthDeduction: 0`"
    link: https://github.com/kedacore/keda/issues/7798
  default-strategy-refused:
    since: "2.20.0"
    fixed: ["2.20.2"]
    harm: stops
    when: statedStrategy == 'default'
    at: spec.scalingStrategy.strategy
    symptom: its CRD refuses the strategy `default`
    workaround: remove `strategy`, which means the same
    link: https://github.com/kedacore/keda/issues/7855
  restart-deletes-jobs:
    since: "2.12.0"
    fixed: ["2.14.1"]
    harm: misscales
    when: strategy != '' && rolloutStrategy != 'gradual'
    at: spec.rollout.strategy
    symptom: every restart of the operator deletes this ScaledJob's running Jobs
    workaround: "set `rollout.strategy: gradual`"
    link: https://github.com/kedacore/keda/issues/5656

  fallback-on-custom-kind:
    since: "2.17.0"
    fixed: ["2.18.0"]
    harm: may-stop
    when: customTarget && !(fallbackBehavior in ['', 'static'])
    at: spec.fallback.behavior
    symptom: the operator crashes when a fallback with this behavior begins, unless the target is a Deployment or StatefulSet
    workaround: use the behavior `static`
    link: https://github.com/kedacore/keda/pull/6992
  fallback-race:
    since: "2.13.0"
    fixed: ["2.20.1"]
    harm: misscales
    when: fallback && severalMetrics
    at: spec.fallback
    symptom: "`fallback` with several triggers has a data race, which now and then crashes the operator"
    workaround: remove `fallback`
    link: https://github.com/kedacore/keda/issues/7838
  fallback-at-zero:
    since: "2.17.0"
    fixed: ["2.19.0"]
    harm: misscales
    when: fallback && fallback != 0 && canBeAtZero && !(fallbackBehavior in ['currentReplicas', 'currentReplicasIfLower'])
    at: spec.fallback
    symptom: if a trigger fails while the workload is at zero, `fallback` does not start it
    workaround: keep at least one replica
    link: https://github.com/kedacore/keda/issues/7239
  fallback-drops-fraction:
    since: "2.14.0"
    fixed: ["2.18.0"]
    harm: misscales
    when: fallback && !formula && fractionalTarget
    at: spec.fallback
    symptom: "`fallback` drops the fraction of a trigger's threshold, and so asks for too few replicas"
    workaround: scale the metric so that its threshold is a whole number
    link: https://github.com/kedacore/keda/pull/6655
  fallback-with-formula:
    since: "2.12.0"
    fixed: ["2.14.0"]
    harm: misscales
    when: fallback && formula
    at: spec.fallback
    symptom: "`fallback` is computed from the trigger's target and not the formula's, so the count is not `fallback.replicas`"
    workaround: give the triggers the same target as the formula
    link: https://github.com/kedacore/keda/issues/5666
  fallback-with-fractional-formula-target:
    since: "2.14.0"
    harm: misscales
    when: fallback && is(formulaTarget, parse-float) && !is(formulaTarget, atoi)
    at: spec.advanced.scalingModifiers.target
    symptom: "`fallback` never applies unless the formula's target is written as a whole number"
    workaround: multiply the formula and its target so that the target is one, with no decimal point
    link: https://github.com/kedacore/keda/blob/v2.20.2/pkg/fallback/fallback.go
  fallback-refused:
    since: "2.17.0"
    fixed: ["2.17.1"]
    harm: stops
    when: fallback && !formula && statesAverageValue == 'by default'
    at: spec.fallback
    symptom: its webhook refuses `fallback` unless a trigger spells out its `metricType`
    workaround: "set `metricType: AverageValue` on a trigger"
    link: https://github.com/kedacore/keda/issues/6696

  one-way-pause-stays:
    since: "2.18.0"
    fixed: ["2.18.2"]
    harm: misscales
    when: pausedOneWay && !hpaBehavior
    at: metadata.annotations
    symptom: removing `paused-scale-in` or `paused-scale-out` will leave that direction disabled in the HPA
    workaround: delete the HPA after you remove the annotation
    link: https://github.com/kedacore/keda/pull/7291
  pause-race:
    since: "2.12.0"
    fixed: ["2.18.2"]
    harm: rare
    when: pausedReplicas
    at: metadata.annotations
    symptom: a race can leave an object with `paused-replicas` short of that count
    workaround: if so, remove the annotation and add it again
    link: https://github.com/kedacore/keda/issues/7231

  secrets-manager-without-login:
    since: "2.13.0"
    fixed: ["2.20.2"]
    harm: stops
    when: secretsManagerLogin == 'none'
    at: authenticationRef
    symptom: the operator panics on `awsSecretManager` with neither `credentials` nor a `podIdentity` of its own
    workaround: give it one of them
    link: https://github.com/kedacore/keda/issues/7927
  secrets-manager-ignores-role:
    since: "2.13.0"
    fixed: ["2.16.0"]
    harm: may-stop
    when: secretsManagerLogin == 'role'
    at: authenticationRef
    symptom: "`awsSecretManager` ignores `roleArn` and `identityOwner`, and reads with the operator's own role"
    workaround: let the operator's role read the secret
    link: https://github.com/kedacore/keda/issues/6195
  vault-certificates-differ:
    since: "2.13.0"
    fixed: ["2.15.1"]
    harm: may-stop
    when: sharedVaultCertificate
    at: authenticationRef
    symptom: each Vault secret of type `pki` gets a certificate of its own, so `cert` and `key` do not match
    workaround: take the pair from a Secret
    link: https://github.com/kedacore/keda/issues/6028

  key-password-without-pem:
    since: "2.12.0"
    harm: stops
    triggers:
      apache-kafka: tlsOn && keyNotPem
      artemis-queue: keyNotPem
      etcd: tls == 'enable' && keyNotPem
      ibmmq: keyNotPem
      kafka: tlsOn && keyNotPem
      mongodb: tls == 'enable' && keyNotPem
      rabbitmq: tls == 'enable' && keyNotPem
      redis-connection: (enableTLS == true || tls == 'enable') && keyNotPem
      temporal: keyNotPem
    at: key
    symptom: a client `key` that is not PEM, together with `keyPassword`, makes the operator panic
    workaround: supply the key in PEM form, with no further encoding
    link: https://github.com/kedacore/keda/blob/v2.20.2/pkg/util/tls_config.go

  aws-regions-share-a-client:
    since: "2.13.0"
    fixed: ["2.17.0"]
    harm: may-stop
    when: otherAwsRegion
    triggers: { aws-service: identity == 'aws' || awsAccessKeyID }
    at: awsRegion
    symptom: triggers with the same credentials and different `awsRegion` share one client, so one of them asks the wrong region
    workaround: use another role for each region
    link: https://github.com/kedacore/keda/issues/6128
  aws-session-token-dropped:
    since: "2.12.0"
    fixed: ["2.13.0"]
    harm: may-stop
    triggers: { aws-service: awsSessionToken }
    at: awsSessionToken
    symptom: "`awsSessionToken` is not sent, so AWS refuses temporary keys"
    workaround: use a role or permanent keys
    link: https://github.com/kedacore/keda/issues/5156
  cloudwatch-dimensions-not-split:
    since: "2.15.0"
    fixed: ["2.16.0"]
    harm: misscales
    triggers: { aws-cloudwatch: "!expression && like(dimensionName, '*;*')" }
    at: dimensionName
    symptom: "`dimensionName` is not split at `;`, so the metric is not found"
    workaround: separate the names and the values with `,` until you upgrade
    link: https://github.com/kedacore/keda/issues/6236
  sqs-queue-from-variable:
    since: "2.17.0"
    fixed: ["2.17.1"]
    harm: stops
    triggers: { aws-sqs-queue: "written(queueURLFromEnv) && !metadata.queueURL" }
    at: queueURL
    symptom: the name in `queueURLFromEnv` is taken for the queue's, so every poll fails
    workaround: set `queueURL`
    link: https://github.com/kedacore/keda/issues/6712

  blob-pattern-with-slash:
    since: "2.12.0"
    fixed: ["2.20.2"]
    harm: misscales
    triggers: { azure-blob: "like(globPattern, '/*')" }
    at: globPattern
    symptom: a `globPattern` that starts with `/` matches no blob
    workaround: remove the `/`
    link: https://github.com/kedacore/keda/issues/6492
  pipelines-jobs-counted-twice:
    since: "2.20.0"
    fixed: ["2.21.0"]
    harm: misscales
    when: strategy == 'default'
    triggers: { azure-pipelines: null }
    symptom: azure-pipelines leaves out running jobs and the `default` strategy deducts them again, so queued jobs wait
    workaround: "set `scalingStrategy.strategy: accurate`"
    link: https://github.com/kedacore/keda/pull/7905
  pipelines-busy-agents-removed:
    since: "2.20.0"
    fixed: ["2.21.0"]
    harm: misscales
    when: strategy == ''
    triggers: { azure-pipelines: null }
    symptom: azure-pipelines counts only jobs that no agent has taken, so the HPA removes agents that are busy
    workaround: run the agents as a ScaledJob with the `accurate` strategy
    link: https://github.com/kedacore/keda/pull/7905
  pipelines-pool-with-space:
    since: "2.12.0"
    fixed: ["2.12.1"]
    harm: may-stop
    triggers: { azure-pipelines: "like(poolName, '* *')" }
    at: poolName
    symptom: a `poolName` with a space is not escaped, and Azure refuses the request
    workaround: use `poolID`
    link: https://github.com/kedacore/keda/issues/5107
  servicebus-regex-counts-nothing:
    since: "2.17.0"
    fixed: ["2.17.1"]
    harm: stops
    triggers: { azure-servicebus: "useRegex == true && !operation" }
    at: useRegex
    symptom: with `useRegex` and no `operation` the count is always 0, so the workload never starts
    workaround: "set `operation: sum`"
    link: https://github.com/kedacore/keda/issues/6730

  cron-gives-one:
    since: "2.12.0"
    fixed: ["2.18.0"]
    harm: misscales
    when: inFormula
    triggers: { cron: null }
    symptom: outside its window a cron trigger gives the formula 1, not 0
    workaround: have the formula treat 1 as closed, and set `desiredReplicas` above 1
    link: https://github.com/kedacore/keda/issues/6886
  datadog-ignores-fill-value:
    since: "2.18.0"
    fixed: ["2.18.2"]
    harm: misscales
    triggers: { datadog: metricUnavailableValue }
    at: metricUnavailableValue
    symptom: "`metricUnavailableValue` is ignored, so a gap in the data is an error"
    workaround: fill the gaps in the query, as with `default_zero`
    link: https://github.com/kedacore/keda/issues/7238
  datadog-agent-without-login:
    since: "2.15.0"
    fixed: ["2.19.0"]
    harm: stops
    triggers: { datadog: "agent && !authMode" }
    at: useClusterAgentProxy
    symptom: with `useClusterAgentProxy` and no `authMode` no request is built, so every poll fails
    workaround: supply `authMode` as `bearer`, and a `token`, through the authentication
    link: https://github.com/kedacore/keda/issues/7341
  forgejo-always-active:
    since: "2.18.0"
    fixed: ["2.20.0"]
    harm: misscales
    when: canBeAtZero
    triggers: { forgejo-runner: null }
    symptom: a forgejo-runner trigger is always active, so the workload never scales to zero
    workaround: use a ScaledJob
    link: https://github.com/kedacore/keda/issues/7527
  loki-drops-path:
    since: "2.12.0"
    fixed: ["2.20.0"]
    harm: may-stop
    triggers:
      loki: matches(serverAddress, '://[^/]+/[^/]') && !matches(serverAddress, '://[^/]+/loki(/api/v1/query)?/?$')
    at: serverAddress
    symptom: the path of `serverAddress` is dropped
    workaround: use an address at which Loki's API is at the root
    link: https://github.com/kedacore/keda/pull/7648
  metrics-api-reads-every-service:
    since: "2.19.0"
    fixed: ["2.20.0"]
    harm: misscales
    triggers: { metrics-api: aggregateFromKubeServiceEndpoints == true }
    at: aggregateFromKubeServiceEndpoints
    symptom: "`aggregateFromKubeServiceEndpoints` reads the endpoints of every Service in the namespace"
    workaround: give the Service a namespace of its own
    link: https://github.com/kedacore/keda/issues/7641
  prometheus-drops-aws-region:
    since: "2.13.0"
    fixed: ["2.13.1"]
    harm: may-stop
    triggers: { prometheus: awsRegion }
    at: awsRegion
    symptom: "`awsRegion` is ignored, so requests are signed for no region"
    workaround: query through a proxy that signs the requests
    link: https://github.com/kedacore/keda/issues/5419
  pulsar-without-login:
    since: "2.12.0"
    fixed: ["2.13.0"]
    harm: stops
    triggers: { pulsar: "!authModes && !certificateLogin" }
    symptom: a pulsar trigger without `authModes` crashes the operator, which stops scaling for everyone
    workaround: set `authModes`, and supply its credentials
    link: https://github.com/kedacore/keda/issues/5271
  rabbitmq-empty-queue-active:
    since: "2.18.0"
    fixed: ["2.21.0"]
    harm: misscales
    when: canBeAtZero
    triggers: { rabbitmq: mode == 'ExpectedQueueConsumptionTime' }
    at: mode
    symptom: with `ExpectedQueueConsumptionTime` an empty, idle queue counts as active, so the workload never scales to zero
    workaround: use another `mode`
    link: https://github.com/kedacore/keda/pull/8033
  rabbitmq-http-ignores-certificates:
    since: "2.12.0"
    fixed: ["2.14.0"]
    harm: may-stop
    triggers: { rabbitmq: "host && !amqp && tls == 'enable' && (ca || cert)" }
    at: tls
    symptom: over HTTP, `ca`, `cert` and `key` are ignored
    workaround: connect over AMQP
    link: https://github.com/kedacore/keda/issues/5668
  temporal-api-key-without-tls:
    since: "2.17.0"
    fixed: ["2.17.1"]
    harm: may-stop
    triggers: { temporal: "apiKey && !cert" }
    at: apiKey
    symptom: with `apiKey` TLS stays off, so Temporal Cloud refuses the connection
    workaround: log in with `cert` and `key`
    link: https://github.com/kedacore/keda/issues/6703
