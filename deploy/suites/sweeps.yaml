sweeps:
  - name: nightly
    suite: suite.yaml
    schedule: "0 2 * * *"
    timezone: UTC
    baseline: last-pass
    keep: 90d
