# Prometheus alerts on the metrics of corenoise monitor. Set the limits to your own.
groups:
  - name: corenoise
    rules:
      - alert: CoreHasSpikes
        expr: |
          increase(corenoise_monitor_finding_gap_seconds_count{expected=""}[5m])
            > ignoring (le) increase(corenoise_monitor_finding_gap_seconds_bucket{le="0.001"}[5m])
        labels: { severity: critical }
        annotations:
          summary: "CPU {{ $labels.cpu }} had gaps over 1 ms: {{ $labels.id }} {{ $labels.subject }}"
      - alert: ApplicationStalls
        expr: |
          increase(corenoise_monitor_finding_stall_seconds_count[5m])
            > ignoring (le) increase(corenoise_monitor_finding_stall_seconds_bucket{le="0.001"}[5m])
        labels: { severity: critical }
        annotations:
          summary: "The task on CPU {{ $labels.cpu }} stalled for over 1 ms: {{ $labels.id }} {{ $labels.subject }}"
      - alert: CoreLosesTime
        expr: rate(corenoise_monitor_gap_seconds_sum[5m]) > 0.001
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "CPU {{ $labels.cpu }} loses {{ $value | humanizePercentage }} of its time"
      - alert: CoreIsNotWatched
        expr: corenoise_monitor_has_victim == 0 or increase(corenoise_monitor_lost_events_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "CPU {{ $labels.cpu }} is offline, has no application, or loses trace events"
      - alert: MonitorIsStale
        expr: time() - corenoise_monitor_update_time_seconds > 120
        labels: { severity: warning }
        annotations:
          summary: corenoise monitor has stopped, or cannot write its metrics
      - alert: MonitorCannotSave
        expr: increase(corenoise_monitor_failed_writes_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: corenoise monitor could not write a file; is the disk full?
