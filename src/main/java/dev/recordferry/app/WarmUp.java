package dev.recordferry.app;

import dev.recordferry.database.postgres.PostgresDatabase;
import dev.recordferry.model.Parallel;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Json;
import dev.recordferry.stream.Manifest;

/** A short command spends most of its time loading classes, so another core loads some while Camel starts. */
public final class WarmUp {
    private WarmUp() {}

    public static void begin() {
        Parallel.inBackground(() -> {
            Json.prepare(Heartbeat.class, Manifest.class);
            PostgresDatabase.loadDriver();
        });
    }
}
