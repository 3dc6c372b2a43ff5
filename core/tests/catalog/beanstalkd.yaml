valid:
  metadata: { server: "beanstalkd.jobs:11300", tube: mail, value: "25" }
cases:
  - { metadata: { tube: null }, expect: [missing tube] }
  - { metadata: { server: beanstalkd.jobs }, expect: [server-port] }
  - { metadata: { timeout: 10s } }
  - { version: "2.17", metadata: { timeout: 10s }, expect: [invalid timeout] }
