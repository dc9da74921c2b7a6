---
version: 2
interactions:
    - id: 0
      request:
        headers:
            Authorization:
                - Bearer s3cret
        url: https://api.na1.adobesign.com/api/rest/v6/agreements/A
        method: GET
      response:
        body: |
            {"status":"AUTHORING"}
        headers:
            Date:
                - Wed, 01 Apr 2026 09:00:02 GMT
        status: 200 OK
        code: 200
        duration: 2s
    - id: 1
      request:
        headers:
            Authorization:
                - Bearer s3cret
        url: https://api.na1.adobesign.com/api/rest/v6/agreements/A
        method: GET
      response:
        body: !!binary eyJzdGF0dXMiOiJTSUdORUQifQ==
        headers:
            Date:
                - Wed, 01 Apr 2026 09:00:10 GMT
        status: 200 OK
        code: 200
        duration: 3s
