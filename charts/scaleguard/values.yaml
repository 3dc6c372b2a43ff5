image:
  repository: scaleguard
  # Empty means the chart's appVersion. May end in @sha256:...
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# scaleguard's configuration file, the same one that `check` and `audit` take.
config: {}
  # mode: enforce
  # rules: {some-rule-id: warn}
  # allowIgnoreAnnotation: true
  # exceptions: [{rules: [some-rule-id], namespace: legacy, reason: being migrated}]
  # kubectlManagers: [deploy-script]
  # vendorScalers: ["kedify-*"]
  # With customRules, a Job compiles them before each install and upgrade:
  # customRules: [{id: has-fallback, expression: has(object.spec.fallback), message: add a fallback}]
  # The chart grants read access to each of these. `resource` defaults to the kind's regular plural:
  # secretMakers: [{group: example.com, kind: Database, resource: databases, makes: [{name: ["{spec.secretName}"]}]}]

keda:
  # Both are found from KEDA's operator when empty. Quote the version: "2.20".
  version: ""
  namespace: ""
  # Whether scaleguard may watch pods. It watches only the operator's, to check its cloud identity.
  watchOperatorPods: true

# The namespaces to guard; empty means all. Access is then granted only in these and in KEDA's.
watchNamespaces: []

# What scaleguard may do with Secrets: watch, get or none.
secretAccess: watch

# Who is told a Secret's keys or another namespace's names, if RBAC allows them to know:
# verified (only through a verified API server), always or never.
hints: verified

# How long a stored object may stay broken before it shows in the metrics, and at most before its Event.
gracePeriod: 5m

# How long a request may wait for the API server before a check is reported as unchecked.
lookupTimeout: 2s

webhook:
  # Ignore lets KEDA objects through unchecked while scaleguard is down. Fail refuses them.
  failurePolicy: Ignore
  timeoutSeconds: 5
  # Never checked. scaleguard's own namespace is always added.
  excludeNamespaces: [kube-system]
  # A label selector. Only KEDA objects that match it are sent to the webhook.
  objectSelector: {}
  # Also warn of a change to a Secret, ConfigMap, workload or HPA that breaks a KEDA object.
  # It never denies, but each such write waits for scaleguard, for 2 seconds at most.
  warnOnChange: false
  # For the ValidatingWebhookConfiguration. The chart adds admissions.enforcer/disabled, for AKS.
  annotations: {}
  labels: {}

# Use the node's network, where the API server cannot reach pod addresses. Needs a node for each replica.
hostNetwork: false
# The ports that the pod listens on. The Service's ports stay 443 and 8080.
ports: {}
  # Default: 9443, or 9543 with hostNetwork. A private GKE cluster lets 10250 through without a firewall rule.
  # webhook: 10250
  # For probes and metrics. Default: 8080, or 9580 with hostNetwork.
  # admin: 8080

certificate:
  lifetime: 90d
  caLifetime: 1095d
  # Leave certificates to cert-manager, in place of the built-in rotator.
  certManager:
    enabled: false
    # Empty means a CA of the chart's own. Another issuer must fill in ca.crt.
    issuerRef: {}

# Verification of the API server's client certificate.
clientCertificate:
  # A ConfigMap in the release's namespace, with the key ca.crt. Empty turns verification off.
  caConfigMap: ""
  # The common or DNS names to accept. Required with caConfigMap.
  names: []
  # Refuse clients that are not verified, instead of only withholding hints from them.
  required: false

networkPolicy:
  enabled: false
  # Where the API server's requests come from, as NetworkPolicy peers. Required when enabled.
  webhookFrom: []
  # Who may read the metrics. Empty means anyone.
  metricsFrom: []

monitoring:
  # These two need the Prometheus Operator. The labels are for its selectors.
  serviceMonitor: {enabled: false, labels: {}}
  prometheusRule: {enabled: false, labels: {}}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}

log:
  format: text
  level: info

replicas: 2
# No CPU limit: throttling would add its delay to every deploy.
resources:
  requests: {cpu: 10m, memory: 48Mi}
  limits: {memory: 256Mi}
extraArgs: []
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
