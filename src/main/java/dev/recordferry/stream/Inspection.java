package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TablePattern;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.codec.Json;
import dev.recordferry.stream.codec.RecordEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** Prints a stream's runs and records for the {@code inspect} command. It needs no database. */
public record Inspection(Runs runs, Report report) {
    public void listRuns() {
        List<Long> numbers = runs.numbers();
        report.line(
                Wording.count(numbers.size(), "run") + " at " + runs.storage().locate(""));
        ManifestReader reader = runs.reader();
        numbers.forEach(number -> reader.read(number).ifPresent(run -> report.line(describe(run.manifest()))));
    }

    private static String describe(Manifest manifest) {
        List<TableRun> changed = manifest.tables().stream()
                .filter(table -> !table.files().isEmpty())
                .toList();
        List<DataFile> files =
                changed.stream().flatMap(table -> table.files().stream()).toList();
        return "  " + manifest.run() + "  " + Wording.time(manifest.time()) + (manifest.full() ? "  full: " : "  ")
                + Wording.count(files.stream().mapToLong(DataFile::records).sum(), "record") + " of "
                + Wording.count(changed.size(), "table")
                + ", " + Wording.bytes(files.stream().mapToLong(DataFile::size).sum());
    }

    /** Prints a line of JSON for each record, while {@code keepGoing} is true. */
    public void printRows(long run, TablePattern tables, BooleanSupplier keepGoing) {
        Manifest manifest = runs.manifest(run)
                .orElseThrow(() -> new FerryException(
                        "There is no run " + run + " at " + runs.storage().locate(""), "`inspect` lists the runs."));
        Set<TableName> chosen = tables.select(manifest.byTable().keySet());
        if (chosen.isEmpty() && !manifest.tables().isEmpty()) {
            throw new SettingsException(
                    "Run " + run + " has no table " + tables,
                    "It has " + Wording.list(new TreeSet<>(manifest.byTable().keySet())) + ".");
        }
        try (Scratch scratch = new Scratch()) {
            for (TableRun part : manifest.tables()) {
                for (DataFile file : chosen.contains(part.table()) ? part.files() : List.<DataFile>of()) {
                    if (keepGoing.getAsBoolean()) {
                        print(manifest.catalog().table(part.table()).orElseThrow(), file, scratch, keepGoing);
                    }
                }
            }
        }
    }

    private void print(Table table, DataFile file, Scratch scratch, BooleanSupplier keepGoing) {
        Layout layout = file.operation().layout(table);
        String head = "{\"table\":" + Json.write(table.name().toString()) + ",\"operation\":\""
                + file.operation().name().toLowerCase(Locale.ROOT) + "\",\"row\":";
        RecordEncoder encoder = new RecordEncoder(layout);
        try (LineReader lines = DataFileReader.open(runs.storage(), file, layout, scratch)) {
            for (byte[] line = lines.next(); line != null && keepGoing.getAsBoolean(); line = lines.next()) {
                encoder.begin(false);
                encoder.add(line);
                report.line(head + new String(encoder.buffer(), 0, encoder.length() - 1, UTF_8) + "}");
            }
        }
    }
}
