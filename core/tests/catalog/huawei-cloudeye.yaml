valid:
  metadata:
    namespace: SYS.DMS
    metricName: queued_messages
    dimensionName: queue_id
    dimensionValue: orders
    targetMetricValue: "50"
  auth:
    IdentityEndpoint: "https://iam.example/v3"
    ProjectID: shop
    DomainID: main
    Domain: main
    Region: eu-west-101
    AccessKey: id
    SecretKey: opensesame
cases:
  - { metadata: { metricFilter: median }, expect: [invalid metricFilter] }
  - { auth: { Region: null } }
  - { metadata: { minMetricValue: "1" }, expect: [removed minMetricValue] }
  - { version: "2.18", metadata: { minMetricValue: "1" }, expect: [deprecated minMetricValue] }
  - { version: "2.17", expect: [missing minMetricValue] }
  - { version: "2.17", metadata: { minMetricValue: "1" }, auth: { Region: null }, expect: [missing Region] }
