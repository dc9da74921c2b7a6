interactions:
- request: &id001
    headers: {Authorization: [Bearer s3cret]}
    method: GET
    uri: https://api.na1.adobesign.com/api/rest/v6/agreements/A
  response:
    body: {string: !!python/unicode '{"status":"AUTHORING"}'}
    headers:
      date:
      - Wed, 01 Apr 2026 09:00:00 GMT
    status: {code: 200, message: OK}
- request:
    <<: *id001
  response:
    content: '{"status":"SIGNED"}'
    headers:
      Date:
      - Wed, 01 Apr 2026 09:00:07 GMT
    status_code: 200
version: 1
