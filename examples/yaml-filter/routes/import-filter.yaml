# Keeps staging from writing to real customers, and from losing what its testers have set up.
- routeTemplate:
    id: import-filter
    parameters:
      - name: name
    route:
      from:
        uri: "direct:filter-{{name}}"
        steps:
          - split:
              simple: "${body.rowsOf('customers')}"
              steps:
                # Change: nobody gets a newsletter from staging.
                - script:
                    simple: "${body.set('newsletter', 'f')}"
                # Merge: a plan that staging already has wins over production's.
                - script:
                    simple: "${body.keepCurrent('plan')}"
                # Refuse: these never arrive.
                - filter:
                    simple: "${body.get('kind')} == 'internal'"
                    steps:
                      - script:
                          simple: "${body.drop()}"
          # The testers' scripts rely on the first customer.
          - split:
              simple: "${body.deletesOf('customers')}"
              steps:
                - filter:
                    simple: "${body.get('id')} == 1"
                    steps:
                      - script:
                          simple: "${body.drop()}"
