---
http_interactions:
- request:
    method: get
    uri: https://api.na1.adobesign.com/api/rest/v6/agreements/A
    headers: &1
      !binary "QXV0aG9yaXphdGlvbg==":
      - Bearer s3cret
  response:
    status:
      code: 200
    body:
      string: '{"status":
        "AUTHORING"}

'
  recorded_at: Wed, 01 Apr 2026 09:00:00 GMT
- request:
    method: get
    uri: https://api.na1.adobesign.com/api/rest/v6/agreements/A
    headers: *1
  response:
    status:
      code: 200
    body:
      string: !binary |-
        eyJzdGF0dXMiOiJT
        SUdORUQifQ==
  recorded_at: Wed, 01 Apr 2026 09:00:07 GMT
recorded_with: VCR 6.3.1
