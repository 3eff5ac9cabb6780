# Alerting rules for Prometheus. They expect every process to be scraped under the job "reknock".
groups:
  - name: reknock
    rules:
      - alert: ReknockTargetDown
        expr: up{job="reknock"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped. Check the process, and the scraper's key."

      - alert: ReknockTargetMissing
        expr: absent(up{job="reknock"})
        for: 2m
        annotations:
          summary: The job "reknock" has no target, so no other rule can fire.

      - alert: ReknockStoreDown
        expr: min(reknock_store_up) == 0
        for: 1m
        annotations:
          summary: A process cannot read the database.

      - alert: ReknockNotReady
        expr: reknock_ready == 0 and reknock_store_up == 1
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} cannot store or cannot deliver. Its /readyz says why."

      - alert: ReknockLanesStuck
        expr: reknock_stuck_lanes > 0 and reknock_ready == 1
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} cannot work on some destinations. Its /readyz says why."

      - alert: ReknockFallingBehind
        expr: max(reknock_oldest_due_age_seconds) > 300
        for: 10m
        annotations:
          summary: A delivery has been due for over five minutes.

      - alert: ReknockGivingUp
        expr: sum(increase(reknock_given_up_total[15m])) > 100
        annotations:
          summary: Over 100 dead letters in 15 minutes. Run `reknock dead-letters summary`.

      - alert: ReknockDestinationFailing
        expr: max(reknock_failing_destinations) > 0
        for: 5m
        annotations:
          summary: Some destination has been failing for 5 minutes. Run `reknock status`.

      - alert: ReknockSourceRefusing
        expr: max(reknock_refusing_sources) > 0 and sum(increase(reknock_inbound_refused_total[1h])) > 0
        for: 5m
        annotations:
          summary: A source refuses every request. Run `reknock sources list --troubled`.

      - alert: ReknockSourceUnrouted
        expr: max(reknock_unrouted_sources) > 0
        for: 30m
        annotations:
          summary: A source feeds no destination. Run `reknock sources list --troubled`.

      - alert: ReknockOutboxSetAside
        expr: max(reknock_outbox_set_aside) > 0
        annotations:
          summary: Outbox rows were set aside and not sent. Their `problem` column says why.

      - alert: ReknockBreakerOpen
        expr: max(reknock_open_breakers) > 0
        for: 30m
        annotations:
          summary: Some breaker has been open at all times in the last 30 minutes.
