# One cursor of a backfill. The route runs again with a new cursor until no rows are left. An error in any step fails
# the run, and so does a batch that does not reach writeAndCommit.
- routeTemplate:
    id: backfill
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          # Builds the task's select, starting after the last committed key.
          - bean: {ref: "{{name}}", method: nextQuery}
          - to:
              uri: "jdbc:reader-{{name}}"
              parameters:
                outputType: StreamList
                resetAutoCommit: false
                useHeadersAsParameters: true
                prepareStatementStrategy: "#cursor-{{name}}"
          - bean: {ref: "{{name}}", method: holdCursor}
          # Loops until cursorThreshold is reached, the cursor has been open too long, or pauseWhile is true.
          - loop:
              doWhile: true
              expression:
                method: {ref: "{{name}}", method: hasBatch}
              steps:
                - bean: {ref: "{{name}}", method: nextBatch}
                # Steps of your own go here. The body is a RowBatch, and no row is locked yet.
                - bean: {ref: "{{name}}", method: writeAndCommit}
