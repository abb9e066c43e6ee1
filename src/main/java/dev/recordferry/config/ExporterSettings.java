package dev.recordferry.config;

import java.time.Duration;
import java.util.List;

/** One exporter. */
public record ExporterSettings(
        PipelineSettings pipeline,
        boolean logCapture,
        long maxFileBytes,
        int batchSize,
        Duration retention,
        PerTable<String> where,
        PerTable<List<String>> keys,
        MaskSettings masks) {}
