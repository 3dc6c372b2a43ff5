valid:
  metadata:
    addresses: "https://elasticsearch.search:9200"
    index: orders
    searchTemplateName: open-orders
    valueLocation: hits.total.value
    targetValue: "50"
  auth: { username: keda, password: opensesame }
cases:
  - { metadata: { searchTemplateName: null }, expect: [no-search] }
  - { metadata: { query: '{"size": 0}' }, expect: [two-searches] }
  - { metadata: { addresses: null }, expect: [login-without-addresses] }
  - { metadata: { addresses: "elasticsearch.search:9200" }, expect: [elastic-scheme] }
  - { auth: { password: null }, expect: [elastic-login] }
  - { version: "2.15", auth: { password: null } }
  - { auth: { apiKey: opensesame }, expect: [elastic-two-clusters] }
  - { version: "2.15", auth: { apiKey: opensesame } }
  - { metadata: { addresses: null }, auth: { username: null, password: null }, expect: [elastic-no-cluster] }
  - metadata: { addresses: null, cloudID: "shop:ZXhhbXBsZS5jb20kYSRi" }
    auth: { username: null, password: null }
    expect: [elastic-cloud]
  - metadata: { addresses: null, cloudID: shop }
    auth: { username: null, password: null, apiKey: opensesame }
    expect: [elastic-cloud-id]
  - { version: "2.15", auth: { addresses: "https://elasticsearch.search:9200\n" }, expect: [elastic-line-break] }
