# Every event of a follower passes through here, one at a time and in order. The body is one line of Extended JSON,
# and the headers are `operation` and `id`. The event is done when the last step returns; if a step fails, it is delivered again.
- routeTemplate:
    id: follow
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          # Prints to standard output. You can replace it with any endpoint; docs/follower.md has an example.
          - bean: {ref: "{{name}}", method: print}
