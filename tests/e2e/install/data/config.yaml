# Every key of the configuration file, at every depth.
mode: strict
rules: {auth-not-found: warn, unchecked: "off"}
allowIgnoreAnnotation: false
exceptions:
  - rules: ["deprecated-*"]
    kind: Scaled*
    namespace: team-*
    name: worker
    selector:
      matchLabels: {tier: batch}
      matchExpressions: [{key: team, operator: In, values: [shop]}]
    expires: "2030-06-30"
    reason: Until the vendor's chart is upgraded.
kubectlManagers: [deploy-script]
vendorScalers: ["kedify-*"]
secretMakers:
  - group: db.example.com
    kind: Database
    resource: databases
    clusterScoped: true
    makes:
      - name: ["{spec.secretName}"]
        kind: ConfigMap
        kindAt: spec.kind
        each: spec.users.*
        namespaces: [spec.namespace]
        keys: [password]
        keysOf: [spec.data]
        moreKeysIf: [spec.template]
        externalSecretSpec: spec.external
        annotationsAt: spec.annotations
customRules:
  - id: has-fallback
    expression: has(object.spec.fallback)
    message: add a fallback
    level: warn
    kinds: [ScaledObject]
exclude: [vendor/]
kedaVersions: [{path: clusters/old/, version: "2.16"}]
clusters:
  east: {paths: [clusters/east], argoDestinations: [east-1], context: east, kedaVersion: "2.17.2", labels: {stage: live}}
ownerLabel: team
