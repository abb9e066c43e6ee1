package dev.recordferry.history;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.HistoryKey;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.stream.Streams;
import org.jspecify.annotations.Nullable;

/** Reads and prunes one history table. */
record HistoryTable(HistoryEngine engine, TableName name) {
    private static final String NOTES = "operation IN ('enable', 'disable', 'prune')";
    private static final String CHANGES = "NOT " + NOTES;
    private static final int PAGE_ROWS = 1024;
    private static final int PAGE_CHARACTERS = 4 << 20;
    private static final int NEIGHBOURS = 8;
    private static final int PRUNED_AT_ONCE = 5000;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    static String time(Instant instant) {
        return TIME.format(instant);
    }

    List<HistoryEntry> notes() {
        return stream("key_hash = " + engine.spelling().hash("") + " AND " + NOTES, "key_hash, id", 0)
                .toList();
    }

    /** The entries under a key after an id, oldest first, fetched as they are needed. */
    Stream<HistoryEntry> after(String key, long id) {
        return stream(under(key), "key_hash, id", id);
    }

    /** Oldest first. A key's entries include its {@link HistoryEntry.Kind#MOVED}. */
    Stream<HistoryEntry> find(@Nullable String key, @Nullable String author, @Nullable Instant since) {
        String filter = (author == null
                        ? ""
                        : " AND LOWER(author) = LOWER(" + engine.spelling().quote(author) + ")")
                + (since == null ? "" : " AND at >= " + literal(since));
        return key == null
                ? stream(CHANGES + " AND operation <> 'moved'" + filter, "id", 0)
                : stream(under(key) + filter, "key_hash, id", 0);
    }

    /** The last entry under a key that was written by a time. */
    Optional<HistoryEntry> last(String key, Instant time) {
        return page(under(key) + " AND at <= " + literal(time), "key_hash DESC, id DESC", 1).stream()
                .findFirst();
    }

    /** A few changes from either side of a time, none older than {@code since}. */
    List<HistoryEntry> around(Instant time, Instant since) {
        String changes = CHANGES + " AND at >= " + literal(since) + " AND at ";
        return Stream.concat(
                        page(changes + "<= " + literal(time), "id DESC", NEIGHBOURS).stream(),
                        page(changes + "> " + literal(time), "id", NEIGHBOURS).stream())
                .toList();
    }

    /** The latest change that was recorded without its row's key. */
    Optional<HistoryEntry> lastUnidentified() {
        return page(under(HistoryKey.UNKNOWN), "key_hash DESC, id DESC", 1).stream()
                .findFirst();
    }

    /** The update that a {@link HistoryEntry.Kind#MOVED} points to. */
    Optional<HistoryEntry> arrival(HistoryEntry moved) {
        return after(requireNonNull(moved.otherKey()), moved.id())
                .filter(entry -> entry.arrives() && moved.key().equals(entry.otherKey()))
                .findFirst();
    }

    /** How many more rows came to a key than left it, after an id. */
    long growth(String key, long id) {
        return engine.sql().number("""
                SELECT COALESCE(SUM(CASE WHEN operation IN ('delete', 'truncate', 'moved') THEN -1
                  WHEN operation = 'insert' OR other_key IS NOT NULL THEN 1 ELSE 0 END), 0)""" + from(under(key) + " AND id > " + id));
    }

    long countBefore(Instant time) {
        return engine.sql()
                .number("SELECT COUNT(*)" + from(CHANGES + " AND operation <> 'moved' AND at < " + literal(time)));
    }

    /** Notes how far it goes before it deletes, in short transactions, so that an interrupted prune misleads nobody. */
    void prune(Instant before) {
        Sql sql = engine.sql();
        String newest = sql.texts("SELECT MAX(at)" + from(CHANGES + " AND at < " + literal(before)))
                .get(0);
        if (newest == null) {
            return;
        }
        Instant through = instant(newest);
        sql.run(engine.noting(name, HistoryEntry.Kind.PRUNE.word(), "\"" + through + "\""));
        String old = CHANGES + " AND at <= " + literal(through);
        long last = sql.number("SELECT MAX(id)" + from(old));
        for (long id = sql.number("SELECT MIN(id)" + from(old)); id <= last; id += PRUNED_AT_ONCE) {
            sql.run("DELETE" + from(old + " AND id BETWEEN " + id + " AND " + Math.min(last, id + PRUNED_AT_ONCE - 1)));
        }
    }

    private String under(String key) {
        return "key_hash = " + engine.spelling().hash(key) + " AND row_key = "
                + engine.spelling().quote(key) + " AND " + CHANGES;
    }

    private String from(String condition) {
        return " FROM " + engine.spelling().table(name) + " WHERE " + condition;
    }

    /** Pages begin small, since a look at what came next mostly ends within a few entries. */
    private Stream<HistoryEntry> stream(String condition, String order, long after) {
        Iterator<HistoryEntry> entries = new Iterator<>() {
            private final Deque<HistoryEntry> page = new ArrayDeque<>();
            private long last = after;
            private int rows = 1;

            @Override
            public boolean hasNext() {
                if (page.isEmpty()) {
                    rows = Math.min(rows * 4, PAGE_ROWS);
                    page.addAll(page(condition + " AND id > " + last, order, rows));
                    rows = Math.max(1, Math.min(rows, page.size()));
                }
                return !page.isEmpty();
            }

            @Override
            public HistoryEntry next() {
                HistoryEntry entry = page.remove();
                last = entry.id();
                return entry;
            }
        };
        return Streams.of(entries);
    }

    private List<HistoryEntry> page(String condition, String order, int rows) {
        return engine.sql().with(connection -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.setFetchSize(32);
                List<HistoryEntry> page = new ArrayList<>();
                try (ResultSet row = statement.executeQuery(
                        "SELECT *" + from(condition) + " ORDER BY " + order + " LIMIT " + rows)) {
                    for (long size = 0; size < PAGE_CHARACTERS && row.next(); ) {
                        HistoryEntry entry = entry(row);
                        page.add(entry);
                        size += StringUtils.length(entry.json());
                    }
                }
                return page;
            }
        });
    }

    private static HistoryEntry entry(ResultSet row) throws SQLException {
        String places = row.getMetaData().getColumnCount() > 8 ? row.getString("places") : null;
        return new HistoryEntry(
                row.getLong("id"),
                instant(row.getString("at")),
                row.getString("author"),
                HistoryEntry.Kind.valueOf(row.getString("operation").toUpperCase(Locale.ROOT)),
                row.getString("row_key"),
                row.getString("other_key"),
                row.getString("old"),
                places == null
                        ? List.of()
                        : Arrays.stream(StringUtils.split(places, "{,}"))
                                .map(Long::valueOf)
                                .toList());
    }

    /** Drivers would bring this machine's zone into a time that has none. */
    private static Instant instant(String utc) {
        return LocalDateTime.parse(StringUtils.substringBefore(utc, '+').replace(' ', 'T'))
                .toInstant(ZoneOffset.UTC);
    }

    private static String literal(Instant instant) {
        return "TIMESTAMP '" + time(instant) + "'";
    }
}
