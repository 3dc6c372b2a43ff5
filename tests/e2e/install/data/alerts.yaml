# For `promtool test rules`. Each series has one sample a minute.
rule_files: [../../../../charts/scaleguard/files/alerts.yaml]
tests:
  - name: the first bypass and a later one both fire, and then clear
    interval: 1m
    input_series:
      - series: apiserver_admission_webhook_fail_open_count{name="validate.scaleguard.io"}
        values: _x10 1x40 2x40
      - series: apiserver_admission_webhook_fail_open_count{name="another.example.com"}
        values: 0+1x90
    alert_rule_test:
      - {alertname: ScaleguardBypassed, eval_time: 9m}
      - alertname: ScaleguardBypassed
        eval_time: 11m
        exp_alerts: &bypassed
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: KEDA objects were admitted unchecked, because scaleguard did not answer.
              description: Run `scaleguard audit -A` to see whether any of them is broken.
      - {alertname: ScaleguardBypassed, eval_time: 40m}
      - {alertname: ScaleguardBypassed, eval_time: 55m, exp_alerts: *bypassed}
      - {alertname: ScaleguardBypassed, eval_time: 80m}

  - name: a gap in scraping the API server is no new failure
    interval: 1m
    input_series:
      - series: apiserver_admission_webhook_fail_open_count{name="validate.scaleguard.io"}
        values: 3x30 _x20 3x20
      - series: apiserver_admission_webhook_rejection_count{name="validate.scaleguard.io", error_type="calling_webhook_error"}
        values: 3x30 _x20 3x20
    alert_rule_test:
      - {alertname: ScaleguardBypassed, eval_time: 55m}
      - {alertname: ScaleguardBlockingDeploys, eval_time: 55m}

  - name: a failed call blocks deploys, and a denial does not count
    interval: 1m
    input_series:
      - series: apiserver_admission_webhook_rejection_count{name="validate.scaleguard.io", error_type="calling_webhook_error"}
        values: _x10 1x40 2x40
      - series: apiserver_admission_webhook_rejection_count{name="validate.scaleguard.io", error_type="no_error"}
        values: 0+1x90
    alert_rule_test:
      - {alertname: ScaleguardBlockingDeploys, eval_time: 9m}
      - alertname: ScaleguardBlockingDeploys
        eval_time: 11m
        exp_alerts: &blocking
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: KEDA objects are being refused, because scaleguard does not answer.
              description: To switch it off, run `kubectl delete validatingwebhookconfiguration scaleguard`.
      - {alertname: ScaleguardBlockingDeploys, eval_time: 40m}
      - {alertname: ScaleguardBlockingDeploys, eval_time: 55m, exp_alerts: *blocking}
      - {alertname: ScaleguardBlockingDeploys, eval_time: 80m}

  - name: only the API server's failures count as unchecked
    interval: 1m
    input_series:
      - {series: 'scaleguard_admission_unchecked_total{cause="api-server"}', values: 0x20 1x40}
      - {series: 'scaleguard_admission_unchecked_total{cause="other"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: ScaleguardUnchecked, eval_time: 20m}
      - alertname: ScaleguardUnchecked
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: KEDA objects were admitted unchecked, because the API server was slow or failing.
              description: Run `scaleguard audit -A` to see whether any of them is broken.
      - {alertname: ScaleguardUnchecked, eval_time: 50m}

  - name: one replica with a certificate is enough
    interval: 1m
    input_series:
      - {series: 'scaleguard_certificate_expiry_timestamp_seconds{pod="a"}', values: 7776000x70 stale}
      - {series: 'scaleguard_certificate_expiry_timestamp_seconds{pod="b"}', values: 0x100 stale}
    alert_rule_test:
      - {alertname: ScaleguardCertificateExpiring, eval_time: 65m}
      - {alertname: ScaleguardDown, eval_time: 65m}
      - {alertname: ScaleguardDown, eval_time: 79m}
      - alertname: ScaleguardDown
        eval_time: 85m
        exp_alerts: &down
          - exp_labels: {severity: warning}
            exp_annotations: {summary: No scaleguard replica is running with a valid certificate.}
      - {alertname: ScaleguardDown, eval_time: 120m, exp_alerts: *down}

  - name: a certificate with six days left fires until it is renewed
    interval: 1m
    input_series:
      - {series: scaleguard_certificate_expiry_timestamp_seconds, values: 522600x80 7776000x10}
      - {series: scaleguard_certificate_lifetime_seconds, values: 7776000x90}
    alert_rule_test:
      - {alertname: ScaleguardCertificateExpiring, eval_time: 50m}
      - alertname: ScaleguardCertificateExpiring
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: scaleguard's certificate has 6d 0h 0m 0s left and was not renewed.}
      - {alertname: ScaleguardCertificateExpiring, eval_time: 85m}

  - name: a certificate of ten days is quiet before its renewal is due
    interval: 1m
    input_series:
      - {series: scaleguard_certificate_expiry_timestamp_seconds, values: 345600x80}
      - {series: scaleguard_certificate_lifetime_seconds, values: 864000x80}
    alert_rule_test:
      - {alertname: ScaleguardCertificateExpiring, eval_time: 70m}

  - name: one rotation error is tolerated, and half an hour of them is not
    interval: 1m
    input_series:
      - {series: scaleguard_certificate_rotation_errors_total, values: 0x4 1x40 1+30x40}
    alert_rule_test:
      - {alertname: ScaleguardRotationFailing, eval_time: 7m}
      - {alertname: ScaleguardRotationFailing, eval_time: 44m}
      - alertname: ScaleguardRotationFailing
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: scaleguard cannot keep its certificate up to date. Its log says why.}

  - name: after half an hour, one request in ten takes over a second
    interval: 1m
    input_series:
      - {series: 'scaleguard_admission_duration_seconds_bucket{le="1.0"}', values: 0+100x30 3090+90x30}
      - {series: 'scaleguard_admission_duration_seconds_bucket{le="2.5"}', values: 0+100x61}
      - {series: 'scaleguard_admission_duration_seconds_bucket{le="+Inf"}', values: 0+100x61}
    alert_rule_test:
      - {alertname: ScaleguardSlow, eval_time: 30m}
      - {alertname: ScaleguardSlow, eval_time: 40m}
      - alertname: ScaleguardSlow
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Verdicts take over a second, most likely in reads of the API server."}

  - name: one replica's whole pass is enough
    interval: 1m
    input_series:
      - {series: 'scaleguard_first_pass_complete{pod="a"}', values: 0x40 1x20}
      - {series: 'scaleguard_first_pass_complete{pod="b"}', values: 0x60}
    alert_rule_test:
      - {alertname: ScaleguardNotMonitoring, eval_time: 20m}
      - alertname: ScaleguardNotMonitoring
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "No replica has judged every stored object yet, so broken ones may be missed."}
      - {alertname: ScaleguardNotMonitoring, eval_time: 50m}

  - name: two replicas report the same broken objects once
    interval: 1m
    input_series:
      - {series: 'scaleguard_broken_objects{pod="a", namespace="shop", rule="auth-not-found"}', values: 3x20 0x10}
      - {series: 'scaleguard_broken_objects{pod="b", namespace="shop", rule="auth-not-found"}', values: 3x20 0x10}
    alert_rule_test:
      - {alertname: KedaObjectsBroken, eval_time: 5m}
      - alertname: KedaObjectsBroken
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, rule: auth-not-found}
            exp_annotations:
              summary: "3 KEDA objects in shop cannot scale: auth-not-found."
              description: Run `scaleguard audit -n shop` for the fields and the fixes.
      - {alertname: KedaObjectsBroken, eval_time: 25m}
