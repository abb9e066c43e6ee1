# Every batch that an exporter reads passes through here. Add your steps; docs/routes.md has examples.
- routeTemplate:
    id: export-filter
    parameters:
      - name: name
    route:
      from:
        uri: "direct:filter-{{name}}"
        steps:
          - log: {message: "${body}", loggingLevel: DEBUG, logName: recordferry.route}
