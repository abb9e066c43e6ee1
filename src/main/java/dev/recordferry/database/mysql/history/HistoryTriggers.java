package dev.recordferry.database.mysql.history;

import static dev.recordferry.database.mysql.history.HistoryRecovery.value;
import static dev.recordferry.database.mysql.history.HistoryValues.name;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.recordferry.database.history.HistoryKey;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.database.mysql.catalog.ForeignKey;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.model.Digest;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The triggers that record one table's history: its own, and those on the tables whose foreign keys cascade to it. */
record HistoryTriggers(HistoryValues values, TrackedTable table, TableName log, HistorySetup setup) {
    /** How many stand on the table itself. They alone fire AFTER. */
    static final int OWN = 4;

    /** The clock in UTC. UTC_TIMESTAMP alone is when the statement began, before it waited for the row. */
    static final String NOW = "UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND";

    static final String AUTHOR = """
            IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), \
            CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE('@', REVERSE(USER()))) USING utf8mb4))""";

    private static final String UNKNOWN_KEY = ValueCodec.literal(HistoryKey.UNKNOWN);

    /** Its name ends in a digest of what it does, by which a stale one is told. */
    record Trigger(String name, TableName on, String definition) {}

    /** Expressions for a row's columns. */
    private interface Image {
        String of(String column);
    }

    List<Trigger> all(HistoryCascades cascades) {
        Image before = column -> "OLD." + name(column);
        Image after = column -> "NEW." + name(column);
        TableName own = table.name();
        List<Trigger> all = new ArrayList<>(List.of(
                trigger("AFTER INSERT", own, insert(entry("insert", key(after), "NULL", "NULL")), unknownRow("insert")),
                trigger(
                        "AFTER DELETE",
                        own,
                        insert(deleted(before)),
                        HistoryRecovery.withValues(wholeRow(before), insertDeletedValues())),
                // Without its key, the next trigger records the change.
                trigger(
                        "AFTER UPDATE",
                        own,
                        when(differ(setup.key(), before, after), moved(before, after)),
                        "BEGIN END"),
                trigger("AFTER UPDATE", own, onUpdate(before, after), updateByValue(before, after))));
        for (HistoryCascades.Way way : cascades.updates) {
            ForeignKey link = way.first();
            String changed = link.referenced().stream()
                    .map(column -> "CAST(OLD.%1$s AS BINARY) <=> CAST(NEW.%1$s AS BINARY)".formatted(name(column)))
                    .collect(joining(" AND ", "NOT (", ")"));
            all.addAll(rewritten("BEFORE UPDATE", way, changed, link.onUpdate()));
        }
        cascades.deletes.stream()
                .filter(way -> way.first().onDelete() == ForeignKey.Rule.SET_NULL)
                .forEach(way -> all.addAll(rewritten("BEFORE DELETE", way, "TRUE", ForeignKey.Rule.SET_NULL)));
        Map<TableName, String> taken = new HashMap<>();
        for (HistoryCascades.Way way : cascades.deletes) {
            if (way.first().onDelete() == ForeignKey.Rule.CASCADE) {
                // A row that two ways reach goes only once.
                String reached = way.reaches() + taken.getOrDefault(way.origin(), "");
                all.add(trigger(
                        "BEFORE DELETE",
                        way.origin(),
                        each("TRUE", reached, deleted(HistoryTriggers::child)),
                        HistoryRecovery.forEachRow(
                                wholeRow(HistoryTriggers::child),
                                children(reached),
                                insertDeletedValues(),
                                unknownRow("delete"))));
                taken.merge(way.origin(), " AND (" + way.reaches() + ") IS NOT TRUE", String::concat);
            }
        }
        return all;
    }

    /**
     * MariaDB shows a trigger a fresh ON UPDATE CURRENT_TIMESTAMP even when it wrote nothing. So where only that differs
     * the stored row decides. The handler lets updates go on once the table has another name.
     */
    private String onUpdate(Image before, Image after) {
        String entry = updated(recorded(), before, after);
        List<String> stamped = table.names().stream()
                .filter(column -> table.field(column).is(TrackedTable.Trait.STAMPED))
                .toList();
        if (stamped.isEmpty() || !values.mariaDb()) {
            return when(differ(recorded(), before, after), entry);
        }
        List<String> assigned = recorded().stream()
                .filter(column -> setup.key().contains(column)
                        || !(stamped.contains(column) || table.field(column).is(TrackedTable.Trait.GENERATED)))
                .toList();
        return """
                IF %s THEN
                BEGIN
                DECLARE recordferry_written BOOLEAN DEFAULT %s;
                IF NOT recordferry_written THEN BEGIN
                  DECLARE EXIT HANDLER FOR 1146 BEGIN END;
                  SET recordferry_written = EXISTS (SELECT 1 FROM %s t0 WHERE %s AND NOT (%s));
                END; END IF;
                %s;
                END;
                END IF""".formatted(
                        differ(recorded(), before, after),
                        differ(assigned, before, after),
                        name(table.name().name()),
                        setup.key().stream()
                                .map(column -> child(column) + " = " + after.of(column))
                                .collect(joining(" AND ")),
                        differ(stamped, HistoryTriggers::child, after),
                        when("recordferry_written", entry));
    }

    /** Any update may have changed a column that cannot be read, so each makes an entry. */
    private String updateByValue(Image before, Image after) {
        List<String> expressions = new ArrayList<>(List.of(key(after), formerKey(before, after)));
        recorded()
                .forEach(column -> expressions.add(
                        "IF(" + differ(List.of(column), before, after) + ", " + member(column, before) + ", '')"));
        return HistoryRecovery.withValues(expressions, insert(entry("update", keyValue(), value(1), oldValues(2))));
    }

    /** The key, and then each recorded column. */
    private List<String> wholeRow(Image row) {
        return Stream.concat(Stream.of(key(row)), recorded().stream().map(column -> member(column, row)))
                .toList();
    }

    private String insertDeletedValues() {
        return insert(entry("delete", keyValue(), "NULL", oldValues(1)));
    }

    private static String keyValue() {
        return "COALESCE(" + value(0) + ", " + UNKNOWN_KEY + ")";
    }

    /** From the fallback's variables. A column that could not be read is marked {@code true}. */
    private String oldValues(int first) {
        List<String> columns = recorded();
        return object(IntStream.range(0, columns.size())
                .mapToObj(i -> "NULLIF(COALESCE(%s, %s), '')"
                        .formatted(value(first + i), ValueCodec.literal(label(columns.get(i)) + "true"))));
    }

    /** Records that rows may have changed, and that it is not known which. */
    private String unknownRow(String operation) {
        return insert(entry(operation, UNKNOWN_KEY, "NULL", "'{}'"));
    }

    /** @param changed the condition on the parent's row under which the foreign key acts */
    private List<Trigger> rewritten(String event, HistoryCascades.Way way, String changed, ForeignKey.Rule rule) {
        ForeignKey link = way.first();
        Image before = HistoryTriggers::child;
        Image after = column -> !link.columns().contains(column)
                ? child(column)
                : rule == ForeignKey.Rule.SET_NULL
                        ? "NULL"
                        : "NEW." + name(link.referenced().get(link.columns().indexOf(column)));
        List<String> columns =
                link.columns().stream().filter(recorded()::contains).toList();
        String reached = way.reaches() + " AND ";
        List<Trigger> triggers = new ArrayList<>();
        if (!Collections.disjoint(columns, setup.key())) {
            triggers.add(trigger(
                    event,
                    way.origin(),
                    each(changed, reached + differ(setup.key(), before, after), moved(before, after)),
                    "BEGIN END"));
        }
        if (!columns.isEmpty()) {
            triggers.add(trigger(
                    event,
                    way.origin(),
                    each(changed, reached + differ(columns, before, after), updated(columns, before, after)),
                    unknownRow("update")));
        }
        return triggers;
    }

    private static String child(String column) {
        return "t0." + name(column);
    }

    private List<String> recorded() {
        return setup.names(false);
    }

    private Trigger trigger(String event, TableName on, String statement, String fallback) {
        String body = HistoryRecovery.body(statement, fallback);
        String identity = event + (event.startsWith("AFTER") ? "" : on.name()) + body;
        String name = log.name() + "_" + Digest.of(identity).substring(0, 8);
        String definition =
                "CREATE TRIGGER %s %s ON %s FOR EACH ROW\n%s".formatted(name(name), event, name(on.name()), body);
        // In quotes, the semicolons need no DELIMITER, which only some tools know. MySQL has no such statement.
        return new Trigger(
                name, on, values.mariaDb() ? "EXECUTE IMMEDIATE " + ValueCodec.literal(definition) : definition);
    }

    /** INSERT ... SELECT could hold the history table's AUTO-INC lock until the user's statement ends. */
    private String when(String condition, String entry) {
        return "IF " + condition + " THEN\n" + insert(entry) + ";\nEND IF";
    }

    private String each(String changed, String reached, String entry) {
        return "IF @@foreign_key_checks AND %s THEN\n%s SELECT %s\n%s LOCK IN SHARE MODE;\nEND IF"
                .formatted(changed, into(), entry, children(reached));
    }

    private String children(String reached) {
        return "FROM " + name(table.name().name()) + " t0 WHERE " + reached;
    }

    private String insert(String entry) {
        return into() + " VALUES (" + entry + ")";
    }

    private String into() {
        return "INSERT INTO " + name(log.name()) + " (at, author, operation, row_key, key_hash, other_key, old)\n ";
    }

    private static String entry(String operation, String key, String otherKey, String old) {
        return String.join(",\n  ", NOW, AUTHOR, "'" + operation + "'", key, "CRC32(" + key + ")", otherKey, old);
    }

    private String deleted(Image row) {
        return entry("delete", key(row), "NULL", object(recorded().stream().map(column -> member(column, row))));
    }

    private String moved(Image before, Image after) {
        return entry("moved", key(before), key(after), "NULL");
    }

    private String updated(List<String> columns, Image before, Image after) {
        return entry(
                "update",
                key(after),
                formerKey(before, after),
                object(columns.stream()
                        .map(column -> "IF(" + differ(List.of(column), before, after) + ", " + member(column, before)
                                + ", NULL)")));
    }

    private String formerKey(Image before, Image after) {
        return "IF(" + differ(setup.key(), before, after) + ", " + key(before) + ", NULL)";
    }

    private String differ(List<String> columns, Image before, Image after) {
        return columns.stream()
                .map(column -> values.same(table.field(column), before.of(column), after.of(column)))
                .collect(joining(" AND ", "NOT (", ")"));
    }

    private String key(Image row) {
        return setup.key().stream()
                .map(column -> "REPLACE(REPLACE(" + values.text(table.field(column), row.of(column))
                        + ", '%', '%25'), ',', '%2C')")
                .collect(joining(", ", "CONCAT_WS(',', ", ")"));
    }

    private static String object(Stream<String> members) {
        return members.collect(joining(",\n    ", "CONCAT('{', CONCAT_WS(',',\n    ", "), '}')"));
    }

    /** A function's result beyond max_allowed_packet is NULL. That becomes {@code false}, for a value that was not kept. */
    private String member(String column, Image row) {
        String label = label(column);
        return "COALESCE(CONCAT(%s, IF(%s IS NULL, 'null', JSON_QUOTE(%s))), %s)"
                .formatted(
                        ValueCodec.literal(label),
                        row.of(column),
                        values.text(table.field(column), row.of(column)),
                        ValueCodec.literal(label + "false"));
    }

    private static String label(String column) {
        return "\"" + new String(JsonStringEncoder.getInstance().quoteAsString(column)) + "\":";
    }
}
