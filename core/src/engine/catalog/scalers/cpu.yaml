summary: CPU use of the target's pods.
metricTypes: [Utilization, AverageValue]
before: { "2.16": { parser: plain } }
include: [resource]
