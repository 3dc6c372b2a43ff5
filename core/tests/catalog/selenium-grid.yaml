valid:
  metadata: { url: "http://hub.selenium:4444/graphql", browserName: firefox }
cases:
  - { metadata: { url: null, nodeMaxSessions: all }, expect: [missing url, invalid nodeMaxSessions] }
  - { metadata: { browserName: null } }
  - { version: "2.15", metadata: { browserName: null }, expect: [missing browserName] }
  - { metadata: { browserVersion: latest }, expect: [latest-as-text] }
  - { version: "2.15", metadata: { browserVersion: latest } }
