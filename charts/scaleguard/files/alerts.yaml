groups:
  - name: scaleguard
    rules:
      # The API server's own counter, since a replica that is down counts nothing. The series is
      # born at its first failure, which increase() alone would miss.
      - alert: ScaleguardBypassed
        expr: |
          sum(increase(apiserver_admission_webhook_fail_open_count{name="validate.scaleguard.io"}[15m])) > 0
          or sum(
            apiserver_admission_webhook_fail_open_count{name="validate.scaleguard.io"}
            unless last_over_time(apiserver_admission_webhook_fail_open_count{name="validate.scaleguard.io"}[1h] offset 15m)
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: KEDA objects were admitted unchecked, because scaleguard did not answer.
          description: Run `scaleguard audit -A` to see whether any of them is broken.

      # The other cause, such as RBAC that withholds Secrets, is usually a choice.
      - alert: ScaleguardUnchecked
        expr: sum(increase(scaleguard_admission_unchecked_total{cause="api-server"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: KEDA objects were admitted unchecked, because the API server was slow or failing.
          description: Run `scaleguard audit -A` to see whether any of them is broken.

      # This series, too, starts at its first failure.
      - alert: ScaleguardBlockingDeploys
        expr: |
          sum(increase(apiserver_admission_webhook_rejection_count{name="validate.scaleguard.io", error_type="calling_webhook_error"}[10m])) > 0
          or sum(
            apiserver_admission_webhook_rejection_count{name="validate.scaleguard.io", error_type="calling_webhook_error"}
            unless last_over_time(apiserver_admission_webhook_rejection_count{name="validate.scaleguard.io"}[1h] offset 10m)
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: KEDA objects are being refused, because scaleguard does not answer.
          description: To switch it off, run `kubectl delete validatingwebhookconfiguration scaleguard`.

      - alert: ScaleguardDown
        expr: absent(scaleguard_certificate_expiry_timestamp_seconds > time())
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No scaleguard replica is running with a valid certificate.

      # Renewal is due when a third of the lifetime is left.
      - alert: ScaleguardCertificateExpiring
        expr: |
          min(
            (scaleguard_certificate_expiry_timestamp_seconds > 0) - time()
            < clamp_max(scaleguard_certificate_lifetime_seconds / 6, 7 * 86400)
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: scaleguard's certificate has {{ $value | humanizeDuration }} left and was not renewed.

      - alert: ScaleguardRotationFailing
        expr: sum(rate(scaleguard_certificate_rotation_errors_total[5m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: scaleguard cannot keep its certificate up to date. Its log says why.

      - alert: ScaleguardSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(scaleguard_admission_duration_seconds_bucket[10m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Verdicts take over a second, most likely in reads of the API server.

      - alert: ScaleguardNotMonitoring
        expr: max(scaleguard_first_pass_complete) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: No replica has judged every stored object yet, so broken ones may be missed.

      # Every replica reports the same objects, hence max.
      - alert: KedaObjectsBroken
        expr: max by (namespace, rule) (scaleguard_broken_objects) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} KEDA objects in {{ $labels.namespace }} cannot scale: {{ $labels.rule }}."
          description: Run `scaleguard audit -n {{ $labels.namespace }}` for the fields and the fixes.
