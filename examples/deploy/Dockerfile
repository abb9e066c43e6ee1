# From the project's root, after `mvn package`:
#   docker build -f examples/deploy/Dockerfile -t recordferry:0.4.0 target
FROM eclipse-temurin:17-jre

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp recordferry
COPY recordferry.jar /opt/recordferry/recordferry.jar

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# Mount application.properties here, and any routes/, plugins/ and backfills/.
WORKDIR /etc/recordferry

# With no shell in between, Java itself gets SIGTERM. The heap is half of the container's memory.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=50", "-jar", "/opt/recordferry/recordferry.jar"]
CMD ["run"]
