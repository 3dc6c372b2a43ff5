valid:
  metadata: { host: "http://solr.search:8983", collection: jobs, targetQueryValue: "30", username: keda }
  auth: { password: p }
cases:
  - { metadata: { collection: null }, expect: [missing collection] }
  - { metadata: { targetQueryValue: "0" }, expect: [target-zero] }
  - { version: "2.15", expect: [missing username] }
