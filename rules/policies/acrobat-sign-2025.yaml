version: 1
extends: acrobat-sign
name: acrobat-sign-2025
title: Adobe Acrobat Sign polling policy as of 2025-12-18
earlier: ""
sources:
  - https://developer.adobe.com/acrobat-sign/docs/overview/developer_guide/apiusage

tiers:
  - {name: enterprise, limit: 3/1m}
  - {name: global, limit: 3/1m}
  - {name: developer, limit: 1/10m}
  - {name: other, limit: 1/10m, aliases: [individual, team, business]}

etag:
  over_threshold: 304
  since: ""

enforcement:
  note: this policy has been replaced
  environments: []
