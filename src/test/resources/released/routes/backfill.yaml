# One cursor of a backfill. The route runs again for each new cursor, until the rows end. An error in any step ends
# the run, and so does a batch that does not reach writeAndCommit.
- routeTemplate:
    id: backfill
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          # The task's select, from the last committed key on.
          - bean: {ref: "{{name}}", method: nextQuery}
          - to:
              uri: "jdbc:reader-{{name}}"
              parameters:
                outputType: StreamList
                resetAutoCommit: false
                useHeadersAsParameters: true
                prepareStatementStrategy: "#cursor-{{name}}"
          - bean: {ref: "{{name}}", method: holdCursor}
          # Until cursorThreshold is reached, the cursor is old, or pauseWhile holds.
          - loop:
              doWhile: true
              expression:
                method: {ref: "{{name}}", method: hasBatch}
              steps:
                - bean: {ref: "{{name}}", method: nextBatch}
                # Steps of your own go here. The body is a RowBatch, and no row is locked yet.
                - bean: {ref: "{{name}}", method: writeAndCommit}
