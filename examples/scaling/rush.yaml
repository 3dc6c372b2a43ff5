# A rush on a Saturday, then an outage of Prometheus.
start: 2030-01-12T09:00:00+01:00
until: 30m
steps:
  - {at: 1m, set: {queue: 48}}
  - {at: 4m, set: {queue: 150}}
  - {at: 8m, set: {queue: error}}
  - {at: 18m, set: {queue: 0}}
