# Keeps the customers who asked for it out of the bucket. One who asks later is deleted from the target.
- routeTemplate:
    id: export-filter
    parameters:
      - name: name
    route:
      from:
        uri: "direct:filter-{{name}}"
        steps:
          - split:
              simple: "${body.rowsOf('customers')}"
              steps:
                - filter:
                    simple: "${body.get('kind')} == 'opted out'"
                    steps:
                      - script:
                          simple: "${body.drop()}"
