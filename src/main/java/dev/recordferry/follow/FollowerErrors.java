package dev.recordferry.follow;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A follower's troubles: those that last, and the latest. */
final class FollowerErrors {
    record Trouble(String message, Instant time) {}

    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(500);

    private final Report report;
    private volatile boolean serverAway;
    private volatile @Nullable Trouble last;

    FollowerErrors(Report report) {
        this.report = report;
    }

    /** Pauses before the next attempt. One outage is told once. */
    void awaitServer(FerryException outage) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        note(outage);
        if (!serverAway) {
            serverAway = true;
            report.line(outage.getMessage() + " Waiting for it.");
        }
        Thread.sleep(BETWEEN_ATTEMPTS.toMillis());
    }

    void reachedServer() {
        if (serverAway) {
            serverAway = false;
            report.line("Reached the server again.");
        }
    }

    void note(FerryException trouble) {
        last = new Trouble(String.valueOf(trouble.getMessage()), Instant.now());
    }

    boolean serverAway() {
        return serverAway;
    }

    @Nullable
    Trouble last() {
        return last;
    }
}
