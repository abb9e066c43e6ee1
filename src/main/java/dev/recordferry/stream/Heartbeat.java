package dev.recordferry.stream;

import java.time.Instant;

/** Says that at this time the source still was as this run describes it. */
public record Heartbeat(int format, String stream, long run, Instant time) {}
