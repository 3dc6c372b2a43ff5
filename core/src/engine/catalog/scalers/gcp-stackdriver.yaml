summary: A Google Cloud Monitoring metric.
since: "2.7"
deprecated: "2.18"
instead: use the `prometheus` scaler with Google Cloud's PromQL endpoint; see https://keda.sh/blog/2025-09-15-gcp-deprecations
before: { "2.18": { parser: plain } }
include: [gcp]
parameters:
  # This scaler parses the key at once, so an empty variable is not enough.
  credentials: { from: [env], parser: plain, credential: true }
  projectId: { required: true }
  filter: { required: true }
  targetValue: { target: true, type: float, default: 5, before: { "2.18": { parser: keyed } } }
  activationTargetValue: { type: float, since: "2.8", before: { "2.18": { parser: keyed } } }
  valueIfNull: { type: float, when: "metadata.valueIfNull != 'null' || before(2.18)", since: "2.13" }
  filterDuration: { type: int, since: "2.15", before: { "2.18": { parser: keyed } } }
  alignmentPeriodSeconds: { type: int, since: "2.8" }
  alignmentAligner:
    since: "2.8"
    when: aligned
    ignoreCase: true
    values: [
      none, delta, rate, interpolate, next_older, min, max, mean, count, sum, stddev,
      count_true, count_false, fraction_true, percent_change,
      percentile_99, percentile_95, percentile_50, percentile_05,
      ]
  alignmentReducer:
    since: "2.8"
    when: aligned
    ignoreCase: true
    values: [
      none, min, max, mean, count, sum, stddev, count_true, count_false, fraction_true,
      percentile_99, percentile_95, percentile_50, percentile_05,
      ]
let:
  aligned: alignmentPeriodSeconds != 0
conditions:
  short-period:
    when: alignmentPeriodSeconds && alignmentPeriodSeconds < 60 && (aligned || before(2.18))
    at: alignmentPeriodSeconds
    invalid: "`alignmentPeriodSeconds` is less than 60"
    help: write 60 or more, or remove it to leave the series unaligned
  key-json:
    when: >-
      identity != 'gcp' && ((GoogleApplicationCredentials && !like(GoogleApplicationCredentials, '*{*'))
      || (!GoogleApplicationCredentials && credentials && !like(credentials, '*{*')))
    at: GoogleApplicationCredentials
    invalid: the Google Cloud credentials are not a JSON key
    help: supply the contents of the service account's key file, not its path, and not encoded twice
  key-file:
    when: gcpKeyFile
    at: credentialsFromEnvFile
    invalid: this scaler cannot read its key from a file
    help: supply the key itself, through `credentialsFromEnv` or an authentication's `GoogleApplicationCredentials`
