package dev.recordferry.exporter;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.database.Database;
import dev.recordferry.model.Report;
import dev.recordferry.stream.Runs;

/** What one exporter works with. */
public record Source(ExporterSettings settings, Database database, Runs runs, Report report) {}
