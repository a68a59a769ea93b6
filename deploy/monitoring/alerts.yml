# Prometheus alert rules for cuzk. CuzkDown expects the scrape job to be called "cuzk".
# A critical alert puts a PoSt deadline at risk. Each runbook is a section of the installed manual.
groups:
  - name: cuzk
    rules:
      - alert: CuzkDown
        expr: up{job="cuzk"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "cuzk on {{ $labels.instance }} does not answer"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkdown

      - alert: CuzkRestarting
        expr: changes(cuzk_start_time_seconds[30m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: "cuzk on {{ $labels.instance }} has started {{ $value }} times in half an hour"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkrestarting

      - alert: CuzkNotReady
        expr: cuzk_serving == 0 unless cuzk_draining == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "cuzk on {{ $labels.instance }} would fail a kind of proof that it serves"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzknotready

      - alert: CuzkStuckDraining
        expr: cuzk_draining == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "cuzk on {{ $labels.instance }} has been stopping for 15 minutes"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkstuckdraining

      - alert: CuzkTestKeys
        expr: cuzk_test_keys_allowed == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "cuzk on {{ $labels.instance }} accepts test keys, whose proofs the chain rejects"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzktestkeys

      - alert: CuzkCertificateExpiring
        expr: cuzk_tls_remaining_seconds < 30 * 86400
        labels: {severity: critical}
        annotations:
          summary: "The TLS certificate of cuzk on {{ $labels.instance }} has {{ $value | humanizeDuration }} left"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkcertificateexpiring

      - alert: CuzkJobsFailing
        expr: increase(cuzk_job_failures_total{cause!="bad_request"}[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.proof_kind }} jobs fail on {{ $labels.instance }}, with the cause {{ $labels.cause }}"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkjobsfailing

      - alert: CuzkBadRequests
        expr: increase(cuzk_job_failures_total{cause="bad_request"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A caller of {{ $labels.instance }} sends bad {{ $labels.proof_kind }} requests"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkbadrequests

      - alert: CuzkJobIsLate
        expr: >-
          cuzk_oldest_job_seconds{proof_kind="winning_post"} > 10
          or cuzk_oldest_job_seconds{proof_kind="window_post"} > 300
          or cuzk_oldest_job_seconds > 1200
        labels: {severity: critical}
        annotations:
          summary: "A {{ $labels.proof_kind }} job on {{ $labels.instance }} is {{ $value | humanizeDuration }} old"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkjobislate

      - alert: CuzkDeadlinesMissed
        expr: increase(cuzk_deadlines_missed_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Callers of {{ $labels.instance }} gave up at their deadlines"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkdeadlinesmissed

      - alert: CuzkRefusingJobs
        expr: increase(cuzk_proofs_refused_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "cuzk on {{ $labels.instance }} has had no room for {{ $labels.proof_kind }} jobs"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkrefusingjobs

      - alert: CuzkCallsForbidden
        expr: increase(cuzk_calls_forbidden_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A caller of {{ $labels.instance }} lacks the right to what it asks"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkcallsforbidden

      - alert: CuzkKeyReadsFailing
        expr: increase(cuzk_key_read_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "cuzk on {{ $labels.instance }} could not read a key"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkkeyreadsfailing

      - alert: CuzkBadProofs
        expr: increase(cuzk_device_bad_proofs_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} has made a proof that did not verify"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkbadproofs

      - alert: CuzkCardRetired
        expr: cuzk_device_retired == 1
        labels: {severity: critical}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} has failed, and is out of service"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkcardretired

      - alert: CuzkCardIsHot
        expr: cuzk_device_temperature_celsius > 85
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is at {{ $value }} °C"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzkcardishot

      - alert: CuzkLosingRecords
        expr: increase(cuzk_records_lost_total[15m]) > 0 or increase(cuzk_log_lines_lost_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "cuzk on {{ $labels.instance }} cannot write its log, its job log or its evidence"
          runbook: /usr/share/doc/cuzk/docs/troubleshooting.md#cuzklosingrecords
