# Appends every event but those of the initial export to audit/<follower>.jsonl in the working directory.
- routeTemplate:
    id: follow
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          - filter:
              expression:
                simple: "${header.operation} != 'export'"
              steps:
                - to:
                    uri: "file:audit"
                    parameters: {fileName: "{{name}}.jsonl", fileExist: Append, appendChars: "\\n", charset: UTF-8}
