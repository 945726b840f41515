# Short gaps come all the time, and one long one in the tenth minute.
rule_files: [../../../scripts/examples/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: corenoise_monitor_finding_gap_seconds_count{cpu="3",id="device-irq",subject="eth0"}
        values: 0+10x9 101+10x10
      - series: corenoise_monitor_finding_gap_seconds_bucket{cpu="3",id="device-irq",subject="eth0",le="0.001"}
        values: 0+10x20
    alert_rule_test:
      - { eval_time: 8m, alertname: CoreHasSpikes }
      - eval_time: 11m
        alertname: CoreHasSpikes
        exp_alerts:
          - exp_labels: { cpu: "3", id: device-irq, subject: eth0, severity: critical }
            exp_annotations: { summary: "CPU 3 had gaps over 1 ms: device-irq eth0" }
