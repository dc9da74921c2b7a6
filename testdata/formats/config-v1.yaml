# A config file with every kind of key of version 1.
version: 1
tier: enterprise
window: anchored
retry_penalty: true
host: [gateway.example.com]
fail_on: warning
max_age: 90d
baseline: baseline-v1.json
output: [mopicheck.sarif, junit=results.xml]

users:
  sync-job: [token:4f2a9c1e07b3d655, email:robot@example.com, 10.0.0.7]

severities:
  near-threshold: note
  etag-unused: off

ignores:
  - rule: polling-threshold
    route: /agreements/{agreementId}/events
    reason: the event poller is being replaced by a webhook
    expires: 2027-03-31

paths:
  - match: logs/haproxy/**
    timezone: Europe/Berlin
  - match: exports/*.csv
    field: {time: when, url: request}
    tier: other
