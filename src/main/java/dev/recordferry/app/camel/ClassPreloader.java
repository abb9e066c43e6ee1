package dev.recordferry.app.camel;

import dev.recordferry.database.Engine;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.codec.Json;

/** A short command spends most of its time loading classes, so another core loads some while Camel starts. */
public final class ClassPreloader {
    private ClassPreloader() {}

    public static void begin() {
        Parallel.inBackground(() -> {
            Json.prepare(Heartbeat.class, Manifest.class);
            Engine.all().forEach(Engine::preloadDriver);
        });
    }
}
