# One run of an exporter. If a step before publishManifest fails, the run is not published.
# Steps of your own belong in export-filter.yaml.
- routeTemplate:
    id: export
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          # One snapshot of all tables, divided into slices that are read in parallel.
          # With capture=log, a slice is the rows for some of the keys in the change log.
          - bean: {ref: "{{name}}", method: openSnapshot}
          - split:
              expression:
                method: {ref: "{{name}}", method: slices}
              executorService: "workers-{{name}}"
              steps:
                - split:
                    expression:
                      method: {ref: "{{name}}", method: read}
                    streaming: true
                    steps:
                      - to: {uri: "direct:filter-{{name}}"}
                      # Steps above see the real values. keepChanged rejects rows that did not pass through mask.
                      - bean: {ref: "{{name}}", method: mask}
                      - bean: {ref: "{{name}}", method: keepChanged}
                      - to: {uri: "direct:pack-{{name}}"}
                # After a table's last slice, the keys that were not seen become deletes.
                - bean: {ref: "{{name}}", method: finishSlice}
                - to: {uri: "direct:pack-{{name}}"}
          # The only commit point. It fails unless every row that was read is accounted for.
          - bean: {ref: "{{name}}", method: publishManifest}
          # After the manifest, so a crash repeats changes and never skips them.
          - bean: {ref: "{{name}}", method: releaseLog}
          - bean: {ref: "{{name}}", method: removeExpired}

# Packs changes into files of capped size, and uploads each as it fills.
- routeTemplate:
    id: export-pack
    parameters:
      - name: name
    route:
      from:
        uri: "direct:pack-{{name}}"
        steps:
          - split:
              expression:
                method: {ref: "{{name}}", method: cutAtFileEnds}
              streaming: true
              steps:
                - aggregate:
                    correlationExpression:
                      method: {ref: "packer-{{name}}", method: fileOf}
                    aggregationStrategy: "packer-{{name}}"
                    completionPredicate:
                      method: {ref: "packer-{{name}}", method: isComplete}
                    # One thread fills each file, so no locking is needed.
                    optimisticLocking: true
                    # Uploads on the caller's thread. Otherwise the manifest could be published before its files.
                    executorService: same-thread
                    steps:
                      - bean: {ref: "{{name}}", method: upload}
