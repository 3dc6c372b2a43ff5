valid:
  metadata: { address: "https://forge.example", labels: linux }
  auth: { token: opensesame }
cases:
  - { auth: { token: null }, metadata: { token: opensesame }, expect: [missing token] }
  - { metadata: { labels: null }, expect: [missing labels] }
  - { metadata: { global: all }, expect: [invalid global] }
