summary: An Amazon CloudWatch metric or expression.
before: { "2.15": { parser: plain } }
include: [aws-service]
parameters:
  awsRegion:
    from: [metadata, auth]
    required: true
    before: { "2.16": { from: [metadata] } }
  awsAccountId: { since: "2.19" }
  expression: { since: "2.7" }
  namespace: {}
  metricName: {}
  dimensionName: { list: ";", before: { "2.16": { list: "," }, "2.15": { list: ";" } } }
  dimensionValue: { list: ";", before: { "2.16": { list: "," }, "2.15": { list: ";" } } }
  targetMetricValue: { target: true, type: float, required: true }
  activationTargetMetricValue: { type: float, since: "2.8" }
  minMetricValue: { type: float, required: true }
  ignoreNullValues: { type: bool, default: true, since: "2.16" }
  metricStat:
    default: Average
    before: { "2.18": { values: [Average, Sum, Minimum, Maximum, SampleCount] } }
  metricStatPeriod: { type: int, default: 300, min: 1 }
  metricCollectionTime: { type: int, default: 300, min: 0 }
  metricEndTimeOffset: { type: int, since: "2.5" }
  metricUnit:
    since: "2.5"
    when: "!expression"
    values: [
      Seconds, Microseconds, Milliseconds, Percent, Count, Count/Second, None,
      Bytes, Kilobytes, Megabytes, Gigabytes, Terabytes,
      Bits, Kilobits, Megabits, Gigabits, Terabits,
      Bytes/Second, Kilobytes/Second, Megabytes/Second, Gigabytes/Second, Terabytes/Second,
      Bits/Second, Kilobits/Second, Megabits/Second, Gigabits/Second, Terabits/Second,
      ]
let:
  knownPeriod: >-
    metricStatPeriod == 1 || metricStatPeriod == 5 || metricStatPeriod == 10
    || metricStatPeriod == 30 || multiple(metricStatPeriod, 60)
conditions:
  metric:
    when: "!expression"
    require: [namespace, metricName, dimensionName, dimensionValue]
    because: there is no `expression`
  dimension-count:
    when: "!expression && dimensionName && dimensionValue && len(dimensionName) != len(dimensionValue)"
    at: dimensionValue
    invalid: "`dimensionName` and `dimensionValue` list different numbers of items"
    help: give one value for each name, with `;` between items (`,` in KEDA 2.15)
  period:
    when: "!knownPeriod"
    at: metricStatPeriod
    invalid: "`metricStatPeriod` is not a period that CloudWatch has"
    help: write 1, 5, 10, 30 or a multiple of 60, in seconds
  collection-time:
    when: knownPeriod && !multiple(metricCollectionTime, metricStatPeriod)
    at: metricCollectionTime
    invalid: "`metricCollectionTime` is not a multiple of `metricStatPeriod`; each is 300 seconds unless set"
    help: set `metricCollectionTime` to a whole number of periods
