# One import. An error in any step is kept with it, and then nothing is committed.
# Steps of your own belong in import-filter.yaml.
- routeTemplate:
    id: import
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          # Opens the transaction, and waits for any rival importer.
          - bean: {ref: "{{name}}", method: lockLedger}
          - bean: {ref: "{{name}}", method: prepareTables}
          # Emptying a table that has no key is one delete, which a filter may refuse.
          - bean: {ref: "{{name}}", method: findKeylessReplacements}
          - to: {uri: "direct:stage-{{name}}"}
          # Newest first, so that only the last version of each row is read on.
          - split:
              expression:
                method: {ref: "{{name}}", method: pendingRuns}
              steps:
                - idempotentConsumer:
                    expression:
                      method: {ref: "ledger-{{name}}", method: keyOf}
                    idempotentRepository: "ledger-{{name}}"
                    steps:
                      - split:
                          expression:
                            method: {ref: "{{name}}", method: files}
                          executorService: "workers-{{name}}"
                          steps:
                            - bean: {ref: "{{name}}", method: checkAndRead}
                            - to: {uri: "direct:stage-{{name}}"}
          # Where a table is replaced, the rows that the source lacks become deletes.
          - bean: {ref: "{{name}}", method: findSurplus}
          - to: {uri: "direct:stage-{{name}}"}
          # Refuses unless every row that was read is accounted for.
          - bean: {ref: "{{name}}", method: write}
          - bean: {ref: "{{name}}", method: commitWithLedger}

# Sets batches aside in the target, until all are there and can be written together.
- routeTemplate:
    id: import-stage
    parameters:
      - name: name
    route:
      from:
        uri: "direct:stage-{{name}}"
        steps:
          - split:
              expression:
                method: {ref: "{{name}}", method: batches}
              streaming: true
              steps:
                - to: {uri: "direct:filter-{{name}}"}
                - bean: {ref: "{{name}}", method: askFilters}
                - bean: {ref: "{{name}}", method: stage}
