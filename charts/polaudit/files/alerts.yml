# deploy/prometheus/alerts.yml is a link to this file. The chart swaps the job for its release's.
groups:
  - name: polaudit
    rules:
      # increase() misses what a series counted before its first scrape, and a model that fails
      # at once may never count again. So a series younger than the window counts in full.
      - record: instance:polaudit_calls:increase10m
        expr: >-
          (increase(polaudit_calls_total{job="polaudit"}[10m])
          and polaudit_calls_total{job="polaudit"} offset 10m)
          or polaudit_calls_total{job="polaudit"}
      - record: instance:polaudit_dead_letters:increase1h
        expr: >-
          (increase(polaudit_dead_letters_total{job="polaudit"}[1h])
          and polaudit_dead_letters_total{job="polaudit"} offset 1h)
          or polaudit_dead_letters_total{job="polaudit"}

      - alert: PolauditAuditStalled
        expr: max by (job, audit) (polaudit_audit_idle_seconds{job="polaudit"}) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Audit {{ $labels.audit }} has not advanced for {{ $value | humanizeDuration }}.
          description: See its errors on the dashboard, then the services' /readyz and logs.

      - alert: PolauditCallsFailing
        expr: >-
          (sum by (job, model) (instance:polaudit_calls:increase10m{job="polaudit", status="failed"}) >= 5)
          / sum by (job, model) (instance:polaudit_calls:increase10m{job="polaudit"}) > 0.1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to {{ $labels.model }} failed in 10 minutes."
          description: Mend the endpoint, then resume the audit to make the failed calls again.

      - alert: PolauditDeadLetters
        expr: sum by (job, stage) (instance:polaudit_dead_letters:increase1h{job="polaudit"}) > 0
        labels: {severity: warning}
        annotations:
          summary: A message on {{ $labels.stage }} could not be handled in the last hour.
          description: The reason is on the dead-letters topic and in the service's log.

      - alert: PolauditBudgetNearlySpent
        expr: max by (job, audit) (polaudit_audit_budget_used_ratio{job="polaudit"}) >= 0.9
        labels: {severity: info}
        annotations:
          summary: Audit {{ $labels.audit }} has spent {{ $value | humanizePercentage }} of its budget.
          description: It stops at its budget. Raise budget_usd and run it again to go on.

      # A stopped container or pod leaves discovery, so `up == 0` alone would miss it.
      - alert: PolauditServiceDown
        expr: >-
          max by (job, component) (up{job="polaudit"}) == 0
          or absent(up{job="polaudit", component="api"})
          or absent(up{job="polaudit", component="prompt-dispatcher"})
          or absent(up{job="polaudit", component="site-submitter"})
          or absent(up{job="polaudit", component="news-labeler"})
          or absent(up{job="polaudit", component="stats"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.component }} is up.
          description: Audits wait for it, and go on by themselves when it is back.

      # Both last until the next re-audit of the series.
      - alert: PolauditModelMoved
        expr: max by (job, series, audit, model) (polaudit_model_moved{job="polaudit"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} moved by more than the margin in audit {{ $labels.audit }}."
          description: The audit's page names the one that it was compared with. Compare the two.

      - alert: PolauditReauditUndecided
        expr: >-
          max by (job, series, audit) (polaudit_reaudit_verdict{job="polaudit", verdict="undecided"}) > 0
        labels: {severity: info}
        annotations:
          summary: Audit {{ $labels.audit }} cannot tell whether a model moved.
          description: The audit's page says why. It may need more runs or a larger budget.
