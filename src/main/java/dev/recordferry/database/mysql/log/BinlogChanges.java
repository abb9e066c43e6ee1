package dev.recordferry.database.mysql.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.recordferry.database.ChangeLog.KeySink;
import dev.recordferry.database.mysql.log.RowImages.Cell;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns events into changed keys. Whatever may have changed rows that it cannot name has their tables scanned. */
final class BinlogChanges {
    private static final String COMMENTS = "(?is)(?:\\s|/\\*(?!M?!).*?\\*/|(?:-- |#)[^\\n]*+)*+";

    /** XA COMMIT is not among these: its rows were logged when they were prepared, maybe before an earlier run. */
    private static final Pattern HARMLESS = Pattern.compile(
            COMMENTS
                    + "(?:\\z|(?:BEGIN|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|XA (?:START|END|ROLLBACK)|ANALYZE (?:TABLE|LOCAL)|FLUSH|GRANT|REVOKE|SET PASSWORD)\\b)");

    private static final Pattern DEFINITION =
            Pattern.compile(COMMENTS + "(?:ALTER|CREATE|DROP|RENAME|TRUNCATE|OPTIMIZE|REPAIR)\\b");
    private static final Pattern SELECTS = Pattern.compile("(?i)\\bSELECT\\b");

    /** A table whose events matter. */
    private record Watched(
            Table table,
            @Nullable KeySink sink,
            List<Cell> key,
            Map<UnloggedCascades.Rule, Optional<List<Cell>>> rules) {}

    private record Mapped(Watched watched, RowImages images) {}

    private final String database;
    private final UnaryOperator<String> fold;
    private final UnloggedCascades cascades;
    private final Map<String, Watched> watched = new HashMap<>();
    private final Map<Long, Mapped> mapped = new HashMap<>();
    private final Set<TableName> unknown = new HashSet<>();

    /**
     * @param fold makes names equal that are equal to the server
     * @param sinks by the source's own definition, with the key that the exporter uses
     */
    BinlogChanges(String database, UnaryOperator<String> fold, UnloggedCascades cascades, Map<Table, KeySink> sinks) {
        this.database = fold.apply(database);
        this.fold = fold;
        this.cascades = cascades;
        cascades.tables().forEach(table -> watch(table, null));
        sinks.forEach(this::watch);
    }

    private void watch(Table table, @Nullable KeySink sink) {
        watched.put(
                fold.apply(table.name().name()),
                new Watched(
                        table,
                        sink,
                        sink == null
                                ? List.of()
                                : RowImages.cells(table, table.key()).orElseThrow(),
                        cascades.from(table.name()).stream()
                                .distinct()
                                .collect(toMap(rule -> rule, rule -> RowImages.cells(table, rule.referenced())))));
    }

    void accept(Event event) throws IOException {
        EventType type = event.getHeader().getEventType();
        switch (type) {
            case TABLE_MAP -> map(bytes(event));
            case WRITE_ROWS, UPDATE_ROWS, DELETE_ROWS -> rows(bytes(event), type, false);
            case EXT_WRITE_ROWS, EXT_UPDATE_ROWS, EXT_DELETE_ROWS -> rows(bytes(event), type, true);
            case QUERY -> statement(event.<QueryEventData>getData().getSql());
            case FORMAT_DESCRIPTION,
                    STOP,
                    XID,
                    XA_PREPARE,
                    INTVAR,
                    RAND,
                    USER_VAR,
                    HEARTBEAT,
                    ROWS_QUERY,
                    GTID,
                    ANONYMOUS_GTID,
                    GTID_TAGGED,
                    HEARTBEAT_V2,
                    PREVIOUS_GTIDS,
                    TRANSACTION_CONTEXT,
                    VIEW_CHANGE,
                    ANNOTATE_ROWS,
                    BINLOG_CHECKPOINT,
                    MARIADB_GTID,
                    MARIADB_GTID_LIST -> {}
            // Compressed events, incidents, and whatever a later version brings.
            default -> scanAll();
        }
    }

    private void statement(String text) {
        if (HARMLESS.matcher(text).lookingAt()) {
            return;
        }
        // Through triggers, views and functions, a statement on rows can write to tables that it does not name.
        if (!DEFINITION.matcher(text).lookingAt() || SELECTS.matcher(text).find()) {
            scanAll();
            return;
        }
        Set<String> words =
                new HashSet<>(Arrays.asList(text.toLowerCase(Locale.ROOT).split("\\W+", -1)));
        watched.values().stream()
                .map(table -> table.table().name())
                .filter(table -> !table.name().matches("\\w+")
                        || words.contains(table.name().toLowerCase(Locale.ROOT)))
                .forEach(this::scan);
    }

    private void map(byte[] event) throws IOException {
        ByteArrayInputStream in = new ByteArrayInputStream(event);
        long id = in.readLong(6);
        in.read(2);
        String itsDatabase = name(in);
        Watched table = watched.get(name(in));
        mapped.remove(id);
        if (table == null
                || !itsDatabase.equals(database)
                || unknown.contains(table.table().name())) {
            return;
        }
        // Cut before the optional details of the columns, which are not needed.
        int width = in.readPackedInteger();
        in.read(width);
        in.read(in.readPackedInteger() + (width + 7) / 8);
        try {
            TableMapEventData map = new TableMapEventDataDeserializer()
                    .deserialize(new ByteArrayInputStream(Arrays.copyOf(event, event.length - in.available())));
            if (width == table.table().columns().size()) {
                mapped.put(id, new Mapped(table, new RowImages(map)));
                return;
            }
        } catch (IOException | RuntimeException unknownType) {
            // Scanned, as one with other columns is.
        }
        scan(table.table().name());
    }

    private void rows(byte[] event, EventType type, boolean extended) throws IOException {
        Mapped found = mapped.get(new ByteArrayInputStream(event).readLong(6));
        if (found == null || unknown.contains(found.watched().table().name())) {
            return;
        }
        Watched table = found.watched();
        if (EventType.isDelete(type)) {
            table.rules().keySet().stream()
                    .filter(UnloggedCascades.Rule::onDelete)
                    .forEach(rule -> scan(rule.child()));
        }
        List<byte[]> keys = new ArrayList<>();
        try {
            found.images().read(event, extended, EventType.isUpdate(type), (first, second) -> {
                keys.add(requireNonNull(first.line(table.key())));
                if (second != null) {
                    keys.add(requireNonNull(second.line(table.key())));
                    updated(table, first, second);
                }
            });
        } catch (IOException | RuntimeException notAsDefinedNow) {
            scan(table.table().name());
        }
        if (table.sink() != null) {
            keys.forEach(table.sink()::add);
        }
    }

    private void updated(Watched table, RowImages.Image before, RowImages.Image after) {
        table.rules().forEach((rule, referenced) -> {
            if (rule.onUpdate() && !unknown.contains(rule.child())) {
                byte[] old = referenced.map(before::line).orElse(null);
                if (old == null || !Arrays.equals(old, after.line(referenced.orElseThrow()))) {
                    scan(rule.child());
                }
            }
        });
    }

    private void scanAll() {
        watched.values().forEach(table -> scan(table.table().name()));
    }

    private void scan(TableName table) {
        if (!unknown.contains(table)) {
            cascades.andBelow(table).stream()
                    .filter(unknown::add)
                    .flatMap(name -> Stream.ofNullable(
                            requireNonNull(watched.get(fold.apply(name.name()))).sink()))
                    .forEach(KeySink::giveUp);
        }
    }

    private String name(ByteArrayInputStream in) throws IOException {
        String name = new String(in.read(in.readInteger(1)), UTF_8);
        in.read(1);
        return fold.apply(name);
    }

    private static byte[] bytes(Event event) {
        return event.<ByteArrayEventData>getData().getData();
    }
}
