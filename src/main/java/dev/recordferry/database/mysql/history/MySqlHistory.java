package dev.recordferry.database.mysql.history;

import static dev.recordferry.database.mysql.history.HistoryValues.name;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ForeignKey;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.Privileges;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Row history on MySQL and MariaDB. */
public record MySqlHistory(Sql sql, HistoryValues spelling) implements HistoryEngine {
    /** A trigger keeps the mode that it was made in. This one lets no conversion fail the user's statement. */
    private static final List<String> BEGIN = List.of(
            "SET NAMES utf8mb4",
            "SET @recordferry_mode = @@sql_mode, sql_mode = 'NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES'");

    private static final List<String> END = List.of("UNLOCK TABLES", "SET sql_mode = @recordferry_mode");

    private record Installed(String name, TableName on, boolean own) {
        TableName log() {
            return new TableName("", name.substring(0, name.lastIndexOf('_')));
        }
    }

    public static MySqlHistory open(Connections connections) {
        Sql sql = connections.open(e -> new Sql.Failed(
                "The database " + connections.describe() + " answered: " + Connections.said(e) + "."
                        + switch (e.getErrorCode()) {
                            case 1044, 1142, 1143 ->
                                " History needs SELECT, INSERT, UPDATE, DELETE, CREATE, TRIGGER and LOCK TABLES.";
                            case 1419 -> " Or have an administrator run what `history enable --print` gives.";
                            case 1205, 1213 -> " Run the command again once the other transaction has ended.";
                            default -> "";
                        },
                e));
        // The application queues behind a LOCK TABLES that waits.
        sql.run("SET lock_wait_timeout = 10");
        return new MySqlHistory(sql, new HistoryValues(connections.mariaDb(sql)));
    }

    @Override
    public boolean denied(Sql.Failed failure) {
        return failure.reason().getErrorCode() == 1142;
    }

    @Override
    public List<TableName> tables() {
        return sql.list(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')",
                row -> new TableName("", row.getString(1)));
    }

    @Override
    public TrackedTable describe(TableName table) {
        Set<String> cascaded = links(table).stream()
                .filter(HistoryCascades::changesColumns)
                .flatMap(link -> link.columns().stream())
                .collect(toSet());
        List<TrackedTable.Field> fields = sql.list("SHOW COLUMNS FROM " + name(table.name()), row -> {
            String type = row.getString("Type");
            String extra = row.getString("Extra");
            return TrackedTable.Field.of(
                    row.getString("Field"),
                    type,
                    type.matches("(?:(?:tiny|small|medium|big)?int|decimal|float|double|year)\\b.*"),
                    false,
                    extra.matches(".*(?:VIRTUAL|STORED) GENERATED.*"),
                    false,
                    row.getString("Null").equals("NO") && row.getString("Default") == null && extra.isEmpty(),
                    cascaded.contains(row.getString("Field")),
                    extra.contains("on update"));
        });
        List<String> key = sql.list(
                "SHOW INDEX FROM " + name(table.name()) + " WHERE Key_name = 'PRIMARY'",
                row -> row.getString("Column_name"));
        List<String> storage = sql.texts(
                "SELECT engine FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?",
                table.name());
        Map<String, String> formulas =
                sql.list("""
                SELECT column_name, generation_expression FROM information_schema.columns
                WHERE table_schema = DATABASE() AND table_name = ? AND generation_expression <> ''""", row -> Map.entry(row.getString(1), row.getString(2)), table.name()).stream()
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        return new TrackedTable(
                table,
                fields,
                key,
                Map.of(),
                formulas,
                new TableCatalog(sql).transactionalEngines().containsAll(storage)
                        ? null
                        : "it is stored by " + storage.get(0) + ", which has no transactions. Run ALTER TABLE " + table
                                + " ENGINE=InnoDB");
    }

    private List<ForeignKey> links(TableName table) {
        record Part(
                String constraint,
                TableName parent,
                String column,
                String referenced,
                ForeignKey.Rule onDelete,
                ForeignKey.Rule onUpdate) {}
        List<Part> parts = sql.list(
                """
                SELECT k.constraint_name, IF(referenced_table_schema = DATABASE(), '', referenced_table_schema), k.referenced_table_name,
                       column_name, referenced_column_name, delete_rule, update_rule
                FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r
                  ON r.constraint_name = k.constraint_name AND r.constraint_schema = DATABASE() AND r.table_name = ?
                WHERE k.table_schema = DATABASE() AND k.table_name = ? AND k.referenced_table_name IS NOT NULL
                ORDER BY k.constraint_name, ordinal_position""",
                row -> new Part(
                        row.getString(1),
                        new TableName(row.getString(2), row.getString(3)),
                        row.getString(4),
                        row.getString(5),
                        ForeignKey.Rule.of(row.getString(6)),
                        ForeignKey.Rule.of(row.getString(7))),
                table.name(),
                table.name());
        return parts.stream().collect(groupingBy(Part::constraint, TreeMap::new, Collectors.toList())).values().stream()
                .map(key -> new ForeignKey(
                        table,
                        key.stream().map(Part::column).toList(),
                        key.get(0).parent(),
                        key.stream().map(Part::referenced).toList(),
                        key.get(0).onDelete(),
                        key.get(0).onUpdate()))
                .toList();
    }

    @Override
    public Map<TableName, TableName> attached() {
        return installed()
                .filter(Installed::own)
                .collect(toMap(Installed::log, Installed::on, (first, other) -> first));
    }

    private Stream<Installed> installed() {
        return sql
                .list(
                        "SELECT trigger_name, event_object_table, action_timing = 'AFTER' FROM information_schema.triggers WHERE trigger_schema = DATABASE()",
                        row -> new Installed(row.getString(1), new TableName("", row.getString(2)), row.getBoolean(3)))
                .stream()
                .filter(trigger -> trigger.name().startsWith(PREFIX));
    }

    private List<Installed> installed(TableName log) {
        return installed().filter(trigger -> trigger.log().equals(log)).toList();
    }

    @Override
    public List<String> enabling(TrackedTable table, TableName log, HistorySetup setup) {
        String create = """
                CREATE TABLE IF NOT EXISTS %s (
                  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
                  at DATETIME(6) NOT NULL COMMENT 'UTC',
                  author TEXT NOT NULL,
                  operation VARCHAR(10) NOT NULL,
                  row_key BLOB NOT NULL,
                  key_hash BIGINT NOT NULL,
                  other_key BLOB,
                  old LONGTEXT,
                  KEY (key_hash, id)
                ) ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""".formatted(name(log.name()));
        List<HistoryTriggers.Trigger> wanted =
                new HistoryTriggers(spelling, table, log, setup).all(new HistoryCascades(table.name(), this::links));
        return Stream.of(
                        BEGIN,
                        List.of(create),
                        replacing(log, wanted),
                        List.of(noting(log, "enable", setup.json())),
                        END)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public String printed(String statement) {
        return statement.startsWith("CREATE TRIGGER")
                ? "DELIMITER //\n" + statement + "//\nDELIMITER ;\n"
                : HistoryEngine.super.printed(statement);
    }

    @Override
    public List<String> disabling(TableName log, String json) {
        return Stream.of(BEGIN, replacing(log, List.of()), List.of(noting(log, "disable", json)), END)
                .flatMap(List::stream)
                .toList();
    }

    /** Each of these statements commits, so only the lock keeps a write from slipping between them. */
    private List<String> replacing(TableName log, List<HistoryTriggers.Trigger> wanted) {
        Map<String, TableName> all = new TreeMap<>();
        installed(log).forEach(trigger -> all.put(trigger.name(), trigger.on()));
        wanted.forEach(trigger -> all.put(trigger.name(), trigger.on()));
        List<String> script = new ArrayList<>();
        script.add(Stream.concat(all.values().stream(), Stream.of(log))
                .distinct()
                .map(table -> name(table.name()) + " WRITE")
                .collect(joining(", ", "LOCK TABLES ", "")));
        all.keySet().forEach(trigger -> script.add("DROP TRIGGER IF EXISTS " + name(trigger)));
        wanted.stream().map(HistoryTriggers.Trigger::definition).distinct().forEach(script::add);
        return script;
    }

    @Override
    public String noting(TableName log, String operation, String json) {
        return "INSERT INTO %s (at, author, operation, row_key, key_hash, old)\n  VALUES (UTC_TIMESTAMP(6), %s, '%s', '', 0, %s)"
                .formatted(name(log.name()), HistoryTriggers.AUTHOR, operation, ValueCodec.literal(json));
    }

    @Override
    public Findings examine(TrackedTable table, TableName log, HistorySetup setup) {
        List<Installed> installed = installed(log);
        if (installed.isEmpty() && !Privileges.lacking(sql, List.of("TRIGGER")).isEmpty()) {
            // The server hides triggers from this user, who can still compare the columns.
            return Findings.NONE;
        }
        HistoryCascades cascades = new HistoryCascades(table.name(), this::links);
        List<String> blind = List.copyOf(cascades.blind);
        if (installed.stream().filter(Installed::own).count() < HistoryTriggers.OWN) {
            return new Findings(List.of("A trigger is missing."), List.of(), blind);
        }
        Set<String> names = installed.stream().map(Installed::name).collect(toSet());
        List<HistoryTriggers.Trigger> wanted = new HistoryTriggers(spelling, table, log, setup).all(cascades);
        Set<String> stale = new LinkedHashSet<>();
        for (HistoryTriggers.Trigger trigger : wanted) {
            if (!names.remove(trigger.name())) {
                stale.add(
                        trigger.on().equals(table.name())
                                ? "Its triggers are stale: they were made before a migration, or by an earlier release."
                                : "The trigger that records cascades from " + trigger.on() + " is missing or stale.");
            }
        }
        if (stale.isEmpty() && !names.isEmpty()) {
            stale.add("A trigger still records the cascade of a foreign key that is gone.");
        }
        return new Findings(List.of(), List.copyOf(stale), blind);
    }
}
