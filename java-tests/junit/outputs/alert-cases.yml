# Input for "promtool test rules". PrometheusTest takes rules.yml from docs/reference/formats.md.
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'jlockprof_blocked_seconds_total{application="busy"}', values: 0+180x20}
      - {series: 'jlockprof_blocked_seconds_total{application="calm"}', values: 0+6x20}
      - {series: 'jlockprof_longest_open_wait_seconds{application="stuck"}', values: 0+60x20}
      - {series: 'jlockprof_written_timestamp_seconds{application="stuck"}', values: 0+60x20}
      - {series: 'jlockprof_deadlocks{application="gone"}', values: 1+0x20}
      - {series: 'jlockprof_written_timestamp_seconds{application="gone"}', values: 0+0x20}
    promql_expr_test:
      - expr: count by (alertname, application) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="JavaLockContention", application="busy"}', value: 1}
          - {labels: '{alertname="JavaThreadStuck", application="stuck"}', value: 1}
