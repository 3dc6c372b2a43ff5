# Monday 09:00 gives at least 10.
object: orders
start: 2030-01-07T07:00:00+01:00
steps:
  - {at: 30m, expect: 0}
  - {at: 2h, expect: {min: 10}}
---
# On a Saturday, the queue alone decides.
object: orders
start: 2030-01-12T09:00:00+01:00
steps:
  - {at: 0s, set: {queue: 48}}
  - {at: 3m, expect: 5, set: {queue: error}}
  - {at: 12m, expect: 4}
