package dev.recordferry.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.app.notify.Notifier;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.app.pipeline.ThisHost;
import dev.recordferry.app.schedule.LastRuns;
import dev.recordferry.app.schedule.ScheduledJob;
import dev.recordferry.config.Settings;
import dev.recordferry.config.file.SettingsFile;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.camel.component.quartz.QuartzComponent;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.CronTrigger;
import org.quartz.SchedulerException;
import org.quartz.TriggerKey;

class SchedulesTest extends CamelTestSupport {
    @TempDir
    Path folder;

    private Settings settings(String cron, String zone) {
        return SettingsFile.of(
                folder,
                Map.of(
                        "recordferry.databases.db.url",
                        "jdbc:postgresql://127.0.0.1:1/none",
                        "recordferry.storages.s.url",
                        "bucket",
                        "recordferry.exporters.e.database",
                        "db",
                        "recordferry.exporters.e.storage",
                        "s",
                        "recordferry.exporters.e.pathPrefix",
                        "p",
                        "recordferry.exporters.e.cron",
                        cron,
                        "recordferry.exporters.e.timeZone",
                        zone));
    }

    /** Signs that mean something in a URI must reach Quartz as they are: a zone that it does not know silently means GMT. */
    @ParameterizedTest
    @CsvSource({
        "0 0 12 ? 2 6#3 2099, Etc/GMT+5, -18000",
        "0 0/5 4 1 1 ? 2099, Asia/Kathmandu, 20700",
        "0 0 0 L 1 ? 2099, +02:00, 7200"
    })
    void quartzGetsTheCronAndTheZone(String cron, String zone, int offsetSeconds) throws SchedulerException {
        Settings settings = settings(cron, zone);
        try (Routes routes = new Routes(settings);
                Ferry ferry = new Ferry(settings, title -> line -> {})) {
            Schedules.start(
                    ferry.components(null, Pipeline.class),
                    Optional.empty(),
                    routes,
                    title -> line -> {},
                    (pipeline, report) -> new ScheduledJob(
                            pipeline, report, new LastRuns(), failed -> {}, () -> Notifier.Run.SILENT));

            CronTrigger trigger = (CronTrigger) routes.context()
                    .getComponent("quartz", QuartzComponent.class)
                    .getScheduler()
                    .getTrigger(TriggerKey.triggerKey("0-exporter-e", "recordferry"));

            assertThat(trigger.getCronExpression()).isEqualTo(cron);
            assertThat(trigger.getTimeZone().getRawOffset()).isEqualTo(offsetSeconds * 1000);
            assertThat(trigger.getMisfireInstruction()).isEqualTo(CronTrigger.MISFIRE_INSTRUCTION_FIRE_ONCE_NOW);
        }
    }

    @Test
    void aScheduleFiresAndReportsAFailure() {
        List<String> lines = new CopyOnWriteArrayList<>();
        try (Ferry ferry = new Ferry(settings("* * * * * ?", "UTC"), title -> lines::add)) {
            Schedules schedules = ferry.schedule(null);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> lines.stream().anyMatch(line -> line.startsWith("Failed.")));
            assertThat(schedules.stop(Duration.ofMinutes(1))).isTrue();
        }
    }

    /** The file is a plain route template, which any Camel context can run. */
    @Test
    void theScheduleCallsItsJobAgainAndAgain() throws Exception {
        CountDownLatch fired = new CountDownLatch(2);
        context.getRegistry().bind("job-mine", new Counter(fired));
        PluginHelper.getRoutesLoader(context)
                .loadRoutes(ResourceHelper.resolveResource(context, "file:routes/schedule.yaml"));
        // As under `run`, Quartz starts once the route is complete.
        QuartzComponent quartz = context.getComponent("quartz", QuartzComponent.class);
        quartz.setAutoStartScheduler(false);
        quartz.getScheduler().standby();

        context.addRouteFromTemplate(
                "mine",
                "schedule",
                Map.of("name", "mine", "trigger", "mine", "cron", "* * * * * ?", "timeZone", "UTC"));
        quartz.getScheduler().start();

        assertThat(fired.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void aTaskHostIsThisOneByNameOrAddress() throws IOException {
        assertThat(ThisHost.is(InetAddress.getLocalHost().getHostName().toUpperCase(Locale.ROOT)))
                .isTrue();
        assertThat(ThisHost.is("127.0.0.1")).isTrue();
        assertThat(ThisHost.is("192.0.2.77")).isFalse();
    }

    public record Counter(CountDownLatch fired) {
        public void fire() {
            fired.countDown();
        }
    }
}
