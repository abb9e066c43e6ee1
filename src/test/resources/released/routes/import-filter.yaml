# Every batch that an importer is about to write passes through here. Add your steps; docs/routes.md has examples.
- routeTemplate:
    id: import-filter
    parameters:
      - name: name
    route:
      from:
        uri: "direct:filter-{{name}}"
        steps:
          - log: {message: "${body}", loggingLevel: DEBUG, logName: recordferry.route}
