# Starts an exporter or an importer on its cron. Only the `run` command uses this.
# In a cluster the nodes share the trigger, and the steps run on the node that gets a firing.
- routeTemplate:
    id: schedule
    parameters:
      - name: name
      - name: trigger
      - name: cron
      - name: timeZone
    route:
      from:
        uri: "quartz:recordferry/{{trigger}}"
        parameters:
          cron: "RAW({{cron}})"
          trigger.timeZone: "RAW({{timeZone}})"
          # Runs never overlap. If a long run misses several firings, one run makes up for them all.
          stateful: true
          trigger.misfireInstruction: 1
        steps:
          - bean: {ref: "job-{{name}}", method: fire}
