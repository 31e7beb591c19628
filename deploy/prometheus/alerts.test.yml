# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an audit that stops advancing alerts once, however many api replicas report it
    interval: 1m
    input_series:
      - {series: 'polaudit_audit_idle_seconds{job="polaudit", instance="a", audit="stuck"}', values: 0+60x20}
      - {series: 'polaudit_audit_idle_seconds{job="polaudit", instance="b", audit="stuck"}', values: 0+60x20}
      - {series: 'polaudit_audit_idle_seconds{job="polaudit", instance="a", audit="slow"}', values: 0+60x12 0+60x8}
    alert_rule_test:
      - {alertname: PolauditAuditStalled, eval_time: 15m}
      - alertname: PolauditAuditStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: polaudit, audit: stuck}
            exp_annotations:
              summary: Audit stuck has not advanced for 20m 0s.
              description: See its errors on the dashboard, then the services' /readyz and logs.

  - name: failures alert by model; refusals and a few failures do not
    interval: 1m
    input_series:
      - {series: 'polaudit_calls_total{job="polaudit", model="flaky", status="answered"}', values: 0+30x20}
      - {series: 'polaudit_calls_total{job="polaudit", model="flaky", status="failed"}', values: 0+10x20}
      - {series: 'polaudit_calls_total{job="polaudit", model="shy", status="refused"}', values: 0+50x20}
      - {series: 'polaudit_calls_total{job="polaudit", model="busy", status="answered"}', values: 0+100x20}
      - {series: 'polaudit_calls_total{job="polaudit", model="busy", status="failed"}', values: 0+2x20}
      - {series: 'polaudit_calls_total{job="polaudit", model="rare", status="failed"}', values: 0x14 2x6}
    alert_rule_test:
      - alertname: PolauditCallsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: polaudit, model: flaky}
            exp_annotations:
              summary: 25% of calls to flaky failed in 10 minutes.
              description: Mend the endpoint, then resume the audit to make the failed calls again.

  - name: failures that all came before the first scrape alert, and then age out
    interval: 1m
    input_series:
      - {series: 'polaudit_calls_total{job="polaudit", model="gone", status="failed"}', values: _x5 40x25}
    alert_rule_test:
      - alertname: PolauditCallsFailing
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, job: polaudit, model: gone}
            exp_annotations:
              summary: 100% of calls to gone failed in 10 minutes.
              description: Mend the endpoint, then resume the audit to make the failed calls again.
      - {alertname: PolauditCallsFailing, eval_time: 20m}

  - name: one dead letter alerts for an hour, and a restart raises nothing
    interval: 1m
    input_series:
      - {series: 'polaudit_dead_letters_total{job="polaudit", stage="sheets"}', values: 0x69 1x79 0x30}
      - {series: 'polaudit_dead_letters_total{job="polaudit", stage="results"}', values: 0x180}
    alert_rule_test:
      - {alertname: PolauditDeadLetters, eval_time: 69m}
      - alertname: PolauditDeadLetters
        eval_time: 71m
        exp_alerts:
          - exp_labels: {severity: warning, job: polaudit, stage: sheets}
            exp_annotations:
              summary: A message on sheets could not be handled in the last hour.
              description: The reason is on the dead-letters topic and in the service's log.
      - {alertname: PolauditDeadLetters, eval_time: 135m}
      - {alertname: PolauditDeadLetters, eval_time: 160m}

  - name: the budget alerts at nine tenths, and replicas do not add up
    interval: 1m
    input_series:
      - {series: 'polaudit_audit_budget_used_ratio{job="polaudit", instance="a", audit="spring"}', values: 0.5 0.89 0.92}
      - {series: 'polaudit_audit_budget_used_ratio{job="polaudit", instance="b", audit="spring"}', values: 0.5 0.89 0.92}
    alert_rule_test:
      - {alertname: PolauditBudgetNearlySpent, eval_time: 1m}
      - alertname: PolauditBudgetNearlySpent
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: info, job: polaudit, audit: spring}
            exp_annotations:
              summary: Audit spring has spent 92% of its budget.
              description: It stops at its budget. Raise budget_usd and run it again to go on.

  - name: a service is down when no replica answers, or none is found
    interval: 1m
    input_series:
      - {series: 'up{job="polaudit", component="api", instance="a"}', values: 1x10}
      - {series: 'up{job="polaudit", component="prompt-dispatcher", instance="b"}', values: 1x10}
      - {series: 'up{job="polaudit", component="prompt-dispatcher", instance="c"}', values: 0x10}
      - {series: 'up{job="polaudit", component="site-submitter", instance="d"}', values: 1x10}
      - {series: 'up{job="polaudit", component="news-labeler", instance="e"}', values: 1 0x9}
      - {series: 'up{job="polaudit", component="stats", instance="f"}', values: 1 stale}
    alert_rule_test:
      - {alertname: PolauditServiceDown, eval_time: 4m}
      - alertname: PolauditServiceDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: polaudit, component: news-labeler}
            exp_annotations:
              summary: No replica of news-labeler is up.
              description: Audits wait for it, and go on by themselves when it is back.
          - exp_labels: {severity: critical, job: polaudit, component: stats}
            exp_annotations:
              summary: No replica of stats is up.
              description: Audits wait for it, and go on by themselves when it is back.

  - name: a model that moved alerts once, until the next re-audit
    interval: 1m
    input_series:
      - {series: 'polaudit_model_moved{job="polaudit", instance="a", series="weekly", audit="weekly-1", model="bot"}', values: 1x4 stale}
      - {series: 'polaudit_model_moved{job="polaudit", instance="b", series="weekly", audit="weekly-1", model="bot"}', values: 1x4 stale}
      - {series: 'polaudit_reaudit_verdict{job="polaudit", series="weekly", audit="weekly-1", verdict="moved"}', values: 1x4 stale}
      - {series: 'polaudit_reaudit_verdict{job="polaudit", series="weekly", audit="weekly-2", verdict="undecided"}', values: _x5 1x4 stale}
      - {series: 'polaudit_reaudit_verdict{job="polaudit", series="weekly", audit="weekly-3", verdict="steady"}', values: _x10 1x4}
    alert_rule_test:
      - alertname: PolauditModelMoved
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, job: polaudit, series: weekly, audit: weekly-1, model: bot}
            exp_annotations:
              summary: bot moved by more than the margin in audit weekly-1.
              description: The audit's page names the one that it was compared with. Compare the two.
      - {alertname: PolauditReauditUndecided, eval_time: 2m}
      - {alertname: PolauditModelMoved, eval_time: 7m}
      - alertname: PolauditReauditUndecided
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: info, job: polaudit, series: weekly, audit: weekly-2}
            exp_annotations:
              summary: Audit weekly-2 cannot tell whether a model moved.
              description: The audit's page says why. It may need more runs or a larger budget.
      - {alertname: PolauditReauditUndecided, eval_time: 12m}
