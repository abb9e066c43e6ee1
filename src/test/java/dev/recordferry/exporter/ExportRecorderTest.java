package dev.recordferry.exporter;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.RouteTableCheck;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.SampleRuns;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runlog.RunTracker;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.runlog.CurrentStatus;
import dev.recordferry.stream.runlog.ExportLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cases that take real exports too long to reach. */
class ExportRecorderTest {
    @TempDir
    Path folder;

    private final List<String> printed = new ArrayList<>();

    private ExporterSettings settings() {
        return requireNonNull(new SampleRuns(folder).settings("").exporters().get("out"));
    }

    private ExportRecorder recorder(Runs runs) {
        RunTracker tracker = new RunTracker(printed::add);
        ExportContext context =
                new ExportContext(settings(), null, runs, () -> "", RouteTableCheck.ofExporter(), tracker);
        return new ExportRecorder(context, tracker, Optional::empty);
    }

    private static void fail(ExportRecorder recorder, FerryException failure) {
        assertThatThrownBy(() -> recorder.record(() -> {
                    throw failure;
                }))
                .isSameAs(failure);
    }

    @Test
    void theLoserOfARaceIsRememberedButIsNotTheCurrentFailure() {
        ExportRecorder recorder = recorder(new SampleRuns(folder).runs());
        FerryException lost = new ExportRun.ConcurrentExportException(7);

        fail(recorder, new FerryException(lost.problem(), lost));

        assertThat(recorder.runLog().failure()).isNull();
        assertThat(recorder.runLog().entries())
                .map(RunEntry::safeProblems)
                .containsExactly("Another exporter published run 7 first.");
    }

    @Test
    void anExporterOfAnotherNameKeepsItsFailureApart() {
        Runs runs = new SampleRuns(folder).runs();
        Heartbeat.Exporter owner = new Heartbeat.Exporter("owner", "elsewhere", Instant.now(), null);
        runs.writeHeartbeat(new Heartbeat(Manifest.FORMAT, "stream", 0, Instant.now(), null, null, null, owner));

        fail(recorder(runs), new FerryException("Cannot connect", ""));

        assertThat(recorder(runs).current().failure()).isNotNull();
        assertThat(new ExportLog(runs).current().failure()).isNull();

        recorder(runs).record(() -> new ExportRecorder.Result(Outcome.idle("No changes"), Optional.empty()));
        assertThat(recorder(runs).current().failure()).isNull();
    }

    @Test
    void manyFailuresPushOutNoRun() {
        SampleRuns sample = new SampleRuns(folder);
        sample.publish(SampleRuns.table("id*:int"), "CHANGES U;".repeat(RunLog.KEPT_RUNS + 5), Instant.EPOCH);
        ExportRecorder recorder = recorder(sample.runs());

        for (char table = 'a'; table <= 'z'; table++) {
            fail(recorder, new FerryException("Cannot read the table " + table, ""));
        }

        List<RunEntry> entries = recorder.runLog().entries();
        assertThat(entries).hasSize(RunLog.KEPT_RUNS + RunLog.KEPT_FAILURES);
        assertThat(entries.get(0).lastRun()).isEqualTo(6);
        assertThat(entries.get(RunLog.KEPT_RUNS).safeProblems()).isEqualTo("Cannot read the table q.");
    }

    @Test
    void aFailureThatTheBucketCannotTakeIsLoggedOnceAndStaysCurrentInThisProcess() throws IOException {
        ExportRecorder recorder = recorder(Runs.of(settings().pipeline()));
        Path obstacle = Files.createFile(
                Files.createDirectories(folder.resolve("box/p")).resolve("status"));

        fail(recorder, new FerryException("Cannot connect", ""));
        fail(recorder, new FerryException("Cannot connect", ""));
        Files.delete(obstacle);

        assertThat(printed).singleElement().asString().contains("could not be recorded");
        assertThat(requireNonNull(recorder.current().failure()).count()).isEqualTo(2);
    }

    @Test
    void aRestartedExportKeepsTheProgressOfAKilledOneUntilThatCountsAsAFailure() {
        Runs runs = new SampleRuns(folder).runs();
        Instant now = Instant.now();
        ActiveRun restarted = new ActiveRun(now, "Starting", 0, 0, "", "", now);
        ActiveRun killed = new ActiveRun(now.minusSeconds(600), "Reading", 0, 0, "", "", now.minusSeconds(10));
        new ExportLog(runs).status().write(CurrentStatus.NONE.withActive(killed));
        recorder(runs).storeProgress(restarted);
        assertThat(recorder(runs).current().active()).isEqualTo(killed);

        killed = new ActiveRun(killed.began(), "Reading", 0, 0, "", "", now.minusSeconds(70));
        new ExportLog(runs).status().write(CurrentStatus.NONE.withActive(killed));
        recorder(runs).storeProgress(restarted);
        assertThat(recorder(runs).current().active()).isEqualTo(restarted);
        assertThat(recorder(runs).current().failure().safeProblems()).contains("interrupted");
    }
}
