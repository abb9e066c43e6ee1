package dev.recordferry.app.notify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.Secret;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.follow.FollowerState;
import dev.recordferry.follow.FollowerState.Phase;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runtime.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NotifierTest {
    private static final Outcome GOOD = Outcome.done("Done.");

    @TempDir
    Path folder;

    private final List<String> posted = new ArrayList<>();
    private Instant now = Instant.now();
    private RunLog runLog = RunLog.EMPTY;

    private Notifier process(Path temporary) {
        var settings = SettingsFile.of(folder, Map.of("recordferry.notify.url", "http://127.0.0.1:1/hook"));
        return new Notifier(settings, (message, report) -> posted.add(message.status()), temporary, () -> now);
    }

    private static Outcome bad(String what) {
        return Outcome.bad(Problem.of(what));
    }

    @Test
    void aFailureThatDiffersOnlyInNumbersAndFilesIsPostedOnceADay() {
        for (int hour = 0; hour < 30; hour++) {
            String lag = hour < 2 ? hour + "5 min" : hour + " h 5 min";
            process(folder).begin("part", line -> {}).ended(bad("Cannot write a/f" + hour + ".gz, " + lag + " late"));
            now = now.plus(Duration.ofHours(1));
        }
        assertThat(posted).containsExactly("failed", "failed");
        process(folder).begin("part", line -> {}).ended(bad("Something else"));
        assertThat(posted).hasSize(3);
    }

    @Test
    void hostsThatShareARunLogPostOneFailureAndOneRecovery() throws IOException {
        List<Path> hosts =
                List.of(Files.createDirectory(folder.resolve("a")), Files.createDirectory(folder.resolve("b")));
        for (Outcome outcome : List.of(bad("No grant"), GOOD)) {
            for (Path host : hosts) {
                Notifier.Run run = process(host).begin("part", () -> runLog, line -> {});
                RunEntry failure = outcome.good() ? null : RunEntry.failed(now, outcome.problems());
                runLog = new RunLog(List.of(), null, failure, now, null);
                run.ended(outcome);
            }
        }
        assertThat(posted).containsExactly("failed", "recovered");
    }

    @Test
    void aProcessThatCannotWriteItsTemporaryFolderRemembers() {
        Notifier notifier = process(folder.resolve("missing"));
        List.of(GOOD, bad("Down"), bad("Down"), GOOD, GOOD)
                .forEach(outcome -> notifier.begin("part", line -> {}).ended(outcome));
        assertThat(posted).containsExactly("failed", "recovered");
    }

    private void stay(FollowerWatch watch, Phase phase, int seconds) {
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            watch.observe(new FollowerState(phase, 0, null, Problem.of("Down"), now), now);
        }
    }

    @Test
    void aFollowerIsPostedForALongOutageAndOnceForFailingAtEachStart() {
        try (FollowerWatch watch = new FollowerWatch(process(folder).begin("follower", line -> {}))) {
            stay(watch, Phase.RECONNECTING, 10);
            stay(watch, Phase.FOLLOWING, 10);
            assertThat(posted).isEmpty();
            stay(watch, Phase.RECONNECTING, 200);
            stay(watch, Phase.FOLLOWING, 200);
            assertThat(posted).containsExactly("failed", "recovered");
        }
        posted.clear();
        for (int start = 1; start <= 4; start++) {
            try (FollowerWatch watch = new FollowerWatch(process(folder).begin("follower", line -> {}))) {
                stay(watch, Phase.FOLLOWING, start < 4 ? 2 : 10);
                if (start < 4) {
                    watch.failed(bad("The listener gave up"));
                }
            }
        }
        assertThat(posted).containsExactly("failed", "recovered");
    }

    @Test
    void aWebhookThatIsSilentOrDownFailsWithoutItsUrl() throws IOException {
        Notification message = Notification.recovered(now, "part");
        Secret url;
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            url = new Secret("http://127.0.0.1:" + silent.getLocalPort() + "/SECRET");
            assertThatThrownBy(() -> new Webhook(url, Duration.ofMillis(200)).post(message))
                    .hasMessageContaining("did not answer in time");
        }
        assertThatThrownBy(() -> new Webhook(url).post(message))
                .hasMessageContaining("the server is down")
                .hasMessageNotContainingAny("SECRET", "127.0.0.1")
                .hasNoCause();
    }
}
