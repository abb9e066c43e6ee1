package dev.recordferry.database.mysql;

import static dev.recordferry.database.mysql.HistoryValues.name;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.recordferry.database.HistorySetup;
import dev.recordferry.database.HistoryShape;
import dev.recordferry.model.Digest;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The triggers that record one table's history: its own, and those on the tables whose foreign keys cascade to it. */
record HistoryTriggers(HistoryValues values, HistoryShape table, TableName log, HistorySetup setup) {
    /** How many stand on the table itself. They alone fire AFTER. */
    static final int OWN = 4;

    /** The clock in UTC. UTC_TIMESTAMP alone is when the statement began, before it waited for the row. */
    static final String NOW = "UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND";

    static final String AUTHOR = """
            IF(LENGTH(@recordferry_author) > 0, CAST(@recordferry_author AS CHAR CHARACTER SET utf8mb4), \
            CONVERT(LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE('@', REVERSE(USER()))) USING utf8mb4))""";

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
                trigger("AFTER INSERT", own, insert() + " VALUES (" + entry("insert", after, "NULL", "NULL") + ")"),
                trigger("AFTER DELETE", own, insert() + " VALUES (" + deleted(before) + ")"),
                trigger("AFTER UPDATE", own, when(differ(setup.key(), before, after), moved(before, after))),
                trigger("AFTER UPDATE", own, onUpdate(before, after))));
        for (HistoryCascades.Way way : cascades.updates) {
            Link link = way.first();
            String changed = link.referenced().stream()
                    .map(column -> "CAST(OLD.%1$s AS BINARY) <=> CAST(NEW.%1$s AS BINARY)".formatted(name(column)))
                    .collect(joining(" AND ", "NOT (", ") AND "));
            all.addAll(rewritten("BEFORE UPDATE", way, changed + way.reaches(), link.onUpdate()));
        }
        cascades.deletes.stream()
                .filter(way -> way.first().onDelete() == Link.Rule.SET_NULL)
                .forEach(way -> all.addAll(rewritten("BEFORE DELETE", way, way.reaches(), Link.Rule.SET_NULL)));
        Map<TableName, String> taken = new HashMap<>();
        for (HistoryCascades.Way way : cascades.deletes) {
            if (way.first().onDelete() == Link.Rule.CASCADE) {
                // A row that two ways reach goes only once.
                String reached = way.reaches() + taken.getOrDefault(way.origin(), "");
                all.add(trigger("BEFORE DELETE", way.origin(), each(reached, deleted(HistoryTriggers::child))));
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
                .filter(column -> table.field(column).is(HistoryShape.Trait.STAMPED))
                .toList();
        if (stamped.isEmpty() || !values.mariaDb()) {
            return when(differ(recorded(), before, after), entry);
        }
        List<String> assigned = recorded().stream()
                .filter(column -> setup.key().contains(column)
                        || !(stamped.contains(column) || table.field(column).is(HistoryShape.Trait.GENERATED)))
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

    private List<Trigger> rewritten(String event, HistoryCascades.Way way, String reached, Link.Rule rule) {
        Link link = way.first();
        Image before = HistoryTriggers::child;
        Image after = column -> !link.columns().contains(column)
                ? child(column)
                : rule == Link.Rule.SET_NULL
                        ? "NULL"
                        : "NEW." + name(link.referenced().get(link.columns().indexOf(column)));
        List<String> columns =
                link.columns().stream().filter(recorded()::contains).toList();
        List<Trigger> triggers = new ArrayList<>();
        if (!Collections.disjoint(columns, setup.key())) {
            triggers.add(trigger(
                    event,
                    way.origin(),
                    each(reached + " AND " + differ(setup.key(), before, after), moved(before, after))));
        }
        if (!columns.isEmpty()) {
            triggers.add(trigger(
                    event,
                    way.origin(),
                    each(reached + " AND " + differ(columns, before, after), updated(columns, before, after))));
        }
        return triggers;
    }

    private static String child(String column) {
        return "t0." + name(column);
    }

    private List<String> recorded() {
        return setup.names(false);
    }

    private Trigger trigger(String event, TableName on, String body) {
        String identity = event + (event.startsWith("AFTER") ? "" : on.name()) + body;
        String name = log.name() + "_" + Digest.of(identity).substring(0, 8);
        String definition =
                "CREATE TRIGGER %s %s ON %s FOR EACH ROW\n%s".formatted(name(name), event, name(on.name()), body);
        // In quotes, the semicolon needs no DELIMITER, which only some tools know.
        return new Trigger(
                name, on, body.endsWith("END IF") ? "EXECUTE IMMEDIATE " + Values.literal(definition) : definition);
    }

    /** On MariaDB, INSERT ... SELECT would hold the history table's AUTO-INC lock until the user's statement ends. */
    private String when(String condition, String entry) {
        return values.mariaDb()
                ? "IF " + condition + " THEN\n" + insert() + " VALUES (" + entry + ");\nEND IF"
                : insert() + " SELECT " + entry + "\nFROM DUAL WHERE " + condition;
    }

    private String each(String condition, String entry) {
        return insert() + " SELECT " + entry + "\nFROM " + name(table.name().name())
                + " t0 WHERE @@foreign_key_checks AND " + condition + " LOCK IN SHARE MODE";
    }

    private String insert() {
        return "INSERT INTO " + name(log.name()) + " (at, author, operation, row_key, key_hash, other_key, old)\n ";
    }

    private String entry(String operation, Image row, String otherKey, String old) {
        return String.join(
                ",\n  ", NOW, AUTHOR, "'" + operation + "'", key(row), "CRC32(" + key(row) + ")", otherKey, old);
    }

    private String deleted(Image row) {
        return entry("delete", row, "NULL", object(recorded().stream().map(column -> member(column, row))));
    }

    private String moved(Image before, Image after) {
        return entry("moved", before, key(after), "NULL");
    }

    private String updated(List<String> columns, Image before, Image after) {
        return entry(
                "update",
                after,
                "IF(" + differ(setup.key(), before, after) + ", " + key(before) + ", NULL)",
                object(columns.stream()
                        .map(column -> "IF(" + differ(List.of(column), before, after) + ", " + member(column, before)
                                + ", NULL)")));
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
        String label = "\"" + new String(JsonStringEncoder.getInstance().quoteAsString(column)) + "\":";
        return "COALESCE(CONCAT(%s, IF(%s IS NULL, 'null', JSON_QUOTE(%s))), %s)"
                .formatted(
                        Values.literal(label),
                        row.of(column),
                        values.text(table.field(column), row.of(column)),
                        Values.literal(label + "false"));
    }
}
