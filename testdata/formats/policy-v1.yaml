# A policy for a made-up API, with every key of version 1 but `extends` and `earlier`.
version: 1
name: example-orders
title: Example Orders polling policy
vendor: Example
sources: [https://example.com/docs/limits]

hosts: [example.com]
base_paths: [/v2]
discovery: {route: /endpoints, field: apiUrl}

tiers:
  - {name: pro, limit: 10/1m}
  - {name: free, limit: 2/1m, aliases: [trial]}

etag: {over_threshold: 429, since: version 2.4, caveat: replies are marked no-store}

enforcement:
  note: Example has begun to enforce this
  environments:
    - {name: Sandbox, hosts: [sandbox.example.com], accounts_from: 2026-01-01}
    - {name: Production, accounts_from: 2026-06-01}

identity:
  user_header: X-Acting-User
  token_headers: [x-api-key]
  token_prefixes: [exk_]
  secret_parameters: [ticket]
  self_ids: [me]

ignored_headers:
  tracing: [traceparent, x-trace-*]
defined_headers: [accept]

throttled_reply:
  code_field: error
  retry_field: wait
  code: SLOW_DOWN
  system_load: {code: OVERLOADED, header: x-reason, value: load}
  penalty_accounts_from: 2026-01-01

collections:
  - {name: orders, webhook: order.updated, final_states: [SHIPPED], busy_states: [PACKING]}
state_field: state

routes:
  - {path: /orders, query: [page]}
  - {path: "/orders/{orderId}", conditional: true}
  - {path: /endpoints, changes_within: 1h}
