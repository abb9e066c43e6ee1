# One run of an exporter. An error in any step is kept with the run, which then is not published.
# Steps of your own belong in export-filter.yaml.
- routeTemplate:
    id: export
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          # All tables as of one instant, in slices that can be read side by side.
          # With capture=log, a slice is the rows for some of the keys that the log names.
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
                      # Steps above see the real values. The next one refuses rows that were not masked here.
                      - bean: {ref: "{{name}}", method: mask}
                      - bean: {ref: "{{name}}", method: keepChanged}
                      - to: {uri: "direct:pack-{{name}}"}
                # After a table's last slice, the keys that were not seen are its deletes.
                - bean: {ref: "{{name}}", method: finishSlice}
                - to: {uri: "direct:pack-{{name}}"}
          # The one commit point. It refuses unless every row that was read is accounted for.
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
                    # One thread fills each file, so none need wait for another.
                    optimisticLocking: true
                    # On the caller's thread: by default the manifest could come before the uploads.
                    executorService: same-thread
                    steps:
                      - bean: {ref: "{{name}}", method: upload}
