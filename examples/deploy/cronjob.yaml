# A nightly export. For the other side, set an importer and change args to [import]. See docs/deploying.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: recordferry-export
data:
  application.properties: |
    recordferry.databases.production.url=jdbc:postgresql://production:5432/shop
    recordferry.databases.production.user=reader
    recordferry.databases.production.password={{env:PRODUCTION_PASSWORD}}

    recordferry.storages.transfer.url=s3://shop-transfer
    recordferry.storages.transfer.region=eu-west-1
    # Leave these two out where the pod's service account has a role for the bucket.
    recordferry.storages.transfer.accessKey={{env:S3_ACCESS_KEY}}
    recordferry.storages.transfer.secretKey={{env:S3_SECRET_KEY}}

    recordferry.exporters.primary.database=production
    recordferry.exporters.primary.storage=transfer
    recordferry.exporters.primary.pathPrefix=shop
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: recordferry-export
spec:
  schedule: "25 4 * * *"
  timeZone: Etc/UTC
  # Two at once are safe, but would read the source twice.
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      backoffLimit: 2
      # Under Forbid, a job that never ends would hold up all later ones. Allow for the first copy.
      activeDeadlineSeconds: 21600
      # Exit code 2 is a mistake in the settings, which a retry does not fix.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {operator: In, values: [2]}
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 30
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: recordferry
              # Built from the Dockerfile beside this file. Put the name that you pushed it under.
              image: recordferry:0.4.0
              args: [export]
              envFrom:
                - secretRef: {name: recordferry-export}
              resources:
                requests: {cpu: "1", memory: 768Mi, ephemeral-storage: 4Gi}
                limits: {memory: 768Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: settings, mountPath: /etc/recordferry, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: settings
              configMap: {name: recordferry-export}
            - name: tmp
              emptyDir: {sizeLimit: 4Gi}
