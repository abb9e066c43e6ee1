package dev.recordferry.exporter.plan;

import dev.recordferry.config.Settings;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.ObjectNames;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** Manifests of one table in a folder, and settings that point at them, for tests of planning that need no database. */
public final class SampleRuns {
    public static final TableName ITEM = new TableName("public", "item");
    private static final Map<Character, Operation> FILES =
            Map.of('U', Operation.UPSERT, 'D', Operation.DELETE, 'N', Operation.UNCHANGED);

    private final Path folder;
    private final Runs runs;

    public SampleRuns(Path folder) {
        this.folder = folder;
        this.runs = Runs.of(settings("").exporters().get("out").pipeline());
    }

    public Runs runs() {
        return runs;
    }

    public Manifest newest() {
        return runs.newest().orElseThrow();
    }

    /** With one extra setting, such as {@code importers.in.createTables=true}, or none if that is empty. */
    public Settings settings(String extra) {
        Map<String, String> values = new HashMap<>();
        String base = "databases.shop.url=jdbc:h2:mem:shop storages.box.url=box"
                + " exporters.out.database=shop exporters.out.storage=box exporters.out.pathPrefix=p"
                + " importers.in.database=shop importers.in.storage=box importers.in.pathPrefix=p ";
        for (String line : StringUtils.split(base + extra)) {
            values.put("recordferry." + StringUtils.substringBefore(line, "="), StringUtils.substringAfter(line, "="));
        }
        return SettingsFile.of(folder, values);
    }

    /** A table from columns such as {@code id*:int name:text}, where a star marks the key. */
    public static Table table(String columns) {
        List<Column> all = new ArrayList<>();
        List<String> key = new ArrayList<>();
        for (String column : StringUtils.split(columns)) {
            String name = StringUtils.substringBefore(column, ":").replace("*", "");
            String type = StringUtils.substringAfter(column, ":");
            DataType dataType = DataType.of(type, type.endsWith("int") ? DataType.Kind.INTEGER : DataType.Kind.TEXT);
            all.add(new Column(name, all.size() + 1, dataType, true, null, null, null, List.of(), null, null, false));
            if (column.contains("*")) {
                key.add(name);
            }
        }
        return Table.of(ITEM, all, List.of()).withKey(key);
    }

    public static String attempt(long run) {
        return "%016x".formatted(run);
    }

    /**
     * Publishes runs from number 1, such as {@code full RESEND U; CHANGES UD}. Each gives the table's mode and its files:
     * U for upserts, D for deletes and N for unchanged rows. A run may also be {@code expired}, or be {@code without} the table.
     */
    public void publish(Table table, String history, Instant time) {
        Manifest.FullRun newestFull = null;
        long run = 0;
        for (String text : StringUtils.split(history, ';')) {
            run++;
            boolean full = text.contains("full");
            newestFull = full ? new Manifest.FullRun(run, time) : newestFull;
            String[] words = StringUtils.split(text.replace("full", ""));
            if (words[0].equals("expired")) {
                continue;
            }
            boolean absent = words[0].equals("without");
            Catalog catalog = new Catalog("postgresql", absent ? List.of() : List.of(table), List.of(), List.of());
            runs.publish(new Manifest(
                    Manifest.FORMAT,
                    "stream",
                    1,
                    run,
                    attempt(run),
                    run == 1 ? null : attempt(run - 1),
                    time,
                    null,
                    full,
                    newestFull,
                    null,
                    "source",
                    null,
                    7,
                    1,
                    catalog,
                    absent ? List.of() : List.of(tableRun(run, words[0], words[1])),
                    absent ? List.of(ITEM) : List.of(),
                    null,
                    null,
                    null,
                    null));
        }
    }

    private static TableRun tableRun(long run, String mode, String letters) {
        List<DataFile> files = new ArrayList<>();
        for (int i = 0; i < letters.length(); i++) {
            files.add(new DataFile(
                    ObjectNames.dataFile(run, attempt(run), i + 1, ITEM), FILES.get(letters.charAt(i)), 1, 1, ""));
        }
        return new TableRun(ITEM, TableRun.Mode.valueOf(mode), files, TableState.NONE, List.of(), null, null, null);
    }

    /** A file as its run and its letter, such as {@code 2U}. */
    public static String describe(long run, DataFile file) {
        return run
                + (file.operation() == Operation.UNCHANGED
                        ? "N"
                        : file.operation().name().substring(0, 1));
    }
}
