# Every failure of a run, a follower or a command passes through here, after it has been logged.
# If a step here fails, that is logged too, and it is not retried. docs/monitoring.md has more.
- routeTemplate:
    id: failure
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}"
        steps:
          - bean: {ref: "{{name}}", method: describe}
          # Neither this line nor ${body.json} contains a row or a key. ${body.message} is the log's text, which may.
          - setBody: {simple: "${body.time} ${body.part} failed. ${body.summary}"}
          # Send it to any endpoint:
          # - to: {uri: "file:failures"}

# With notify.url, each new failure and each recovery passes through here. Repeats of a failure do not.
- routeTemplate:
    id: failure-notify-url
    parameters:
      - name: name
    route:
      from:
        uri: "direct:{{name}}-notify-url"
        steps:
          # The body has time, part, status (failed or recovered) and text. The bean keeps the URL, which is a secret.
          - bean: {ref: "{{name}}", method: post}
