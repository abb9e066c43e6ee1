package dev.recordferry.database.h2;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.h2.history.HistoryOrder;
import dev.recordferry.database.history.AuthorSetting;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.HistoryKey;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.h2.api.Trigger;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.result.Row;
import org.h2.schema.Schema;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.util.HasSQL;
import org.h2.util.JSR310Utils;
import org.h2.value.ExtTypeInfoRow;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueArray;
import org.h2.value.ValueBigint;
import org.h2.value.ValueJson;
import org.h2.value.ValueNull;
import org.h2.value.ValueRow;
import org.h2.value.ValueToObjectConverter;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * Records a row's change. Databases hold this class's name, so it must keep it. It runs in whichever process opens the
 * database, and so uses no library but H2.
 *
 * <p>The AFTER trigger has the name of its history table, whose comment lists the columns to record. It adds the entry
 * below SQL, where no rights are checked: H2 has no definer's rights, and a grant would let any writer forge entries.
 * The BEFORE trigger only takes a {@link HistoryOrder}.
 */
public final class HistoryTrigger implements Trigger {
    /** Ends the name of the BEFORE trigger. */
    public static final String TURN = "_turn";

    private boolean early;

    /** The object, since its name may change. */
    private @Nullable Schema home;

    private String name = "";

    @Override
    public void init(Connection connection, String schema, String trigger, String table, boolean before, int type)
            throws SQLException {
        home = session(connection).getDatabase().getSchema(schema);
        // ALTER TABLE makes the trigger anew, behind the name of a copy of the table.
        name = trigger.substring(trigger.lastIndexOf(HistoryEngine.PREFIX));
        early = before;
    }

    @Override
    public void fire(Connection connection, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after)
            throws SQLException {
        SessionLocal session = session(connection);
        Schema schema = requireNonNull(home);
        Table table = schema.findTrigger(name).getTable();
        Table log = schema.findTableOrView(session, early ? name.substring(0, name.length() - TURN.length()) : name);
        if (log == null) {
            // The application's write goes on, and `check` reports the missing history table.
            return;
        }
        boolean inTurns = HistoryOrder.needed(table, before == null ? INSERT : after == null ? DELETE : UPDATE);
        if (early && !inTurns) {
            return;
        }
        String from = before == null ? null : key(session, table, before);
        String to = after == null ? null : key(session, table, after);
        String key = requireNonNull(from == null ? to : from);
        if (early) {
            HistoryOrder.take(session, log, key, to != null && !to.equals(key));
            return;
        }
        String author = AuthorSetting.VARIABLE.read(connection);
        Entries entries = new Entries(
                session,
                log,
                inTurns ? HistoryOrder.use(session, log, key, from == null) : new HistoryOrder(),
                author == null || author.isEmpty() ? session.getUser().getName() : author);
        String old = before == null ? null : old(session, table, HistoryKey.split(log.getComment()), before, after);
        if (from == null) {
            entries.add("insert", key, null, null);
        } else if (to == null) {
            entries.add("delete", from, null, old);
        } else if (!from.equals(to)) {
            entries.add("moved", from, to, null);
            entries.add("update", to, from, old);
        } else if (!"{}".equals(old)) {
            entries.add("update", to, null, old);
        }
    }

    private static SessionLocal session(Connection connection) throws SQLException {
        return (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
    }

    /** A recorded column that was dropped or renamed is marked {@code true}, since it may have changed. */
    private static String old(
            SessionLocal session,
            Table table,
            List<String> recorded,
            @Nullable Object[] before,
            @Nullable Object @Nullable [] after) {
        StringJoiner old = new StringJoiner(",", "{", "}");
        Set<String> missing = new LinkedHashSet<>(recorded);
        for (Column column : table.getColumns()) {
            if (missing.remove(column.getName())) {
                String was = text(session, column, before);
                if (after == null || !Objects.equals(was, text(session, column, after))) {
                    old.add(json(column.getName()) + ":" + (was == null ? "null" : json(was)));
                }
            }
        }
        missing.forEach(column -> old.add(json(column) + ":true"));
        return old.toString();
    }

    /** Those of one change. */
    private record Entries(SessionLocal session, Table log, HistoryOrder turn, String author) {
        void add(String operation, String key, @Nullable String otherKey, @Nullable String old) {
            Row row = log.getTemplateRow();
            row.setValue(0, turn.nextId());
            row.setValue(1, JSR310Utils.instantToValue(turn.at()));
            row.setValue(2, varchar(author));
            row.setValue(3, varchar(operation));
            row.setValue(4, varchar(key));
            row.setValue(5, ValueBigint.get(key.hashCode()));
            row.setValue(6, varchar(otherKey));
            row.setValue(7, varchar(old));
            log.lock(session, Table.WRITE_LOCK);
            log.convertInsertRow(session, row, null);
            log.addRow(session, row);
        }
    }

    private static Value varchar(@Nullable String text) {
        return text == null ? ValueNull.INSTANCE : ValueVarchar.get(text);
    }

    private static String key(SessionLocal session, Table table, @Nullable Object[] row) {
        return table.findPrimaryKey() == null
                ? HistoryKey.UNKNOWN
                : HistoryKey.join(Arrays.stream(table.findPrimaryKey().getColumns())
                        .map(column -> String.valueOf(text(session, column, row)))
                        .toList());
    }

    private static @Nullable String text(SessionLocal session, Column column, @Nullable Object[] row) {
        return text(value(session, column.getType(), row[column.getColumnId()]));
    }

    /** Undoes what H2 did to hand a value to a trigger. */
    private static Value value(SessionLocal session, TypeInfo type, @Nullable Object object) {
        if (object instanceof Object[] parts && type.getExtTypeInfo() instanceof TypeInfo element) {
            return ValueArray.get(
                    Arrays.stream(parts)
                            .map(part -> value(session, element, part))
                            .toArray(Value[]::new),
                    session);
        }
        if (object instanceof Object[] parts && type.getExtTypeInfo() instanceof ExtTypeInfoRow row) {
            List<TypeInfo> types =
                    row.getFields().stream().map(Map.Entry::getValue).toList();
            return ValueRow.get(IntStream.range(0, parts.length)
                    .mapToObj(i -> value(session, types.get(i), parts[i]))
                    .toArray(Value[]::new));
        }
        return ValueToObjectConverter.objectToValue(session, object, type.getValueType())
                .castTo(type, session);
    }

    /** Bytes are spelled in hex, and arrays and rows as SQL. */
    public static @Nullable String text(Value value) {
        return switch (value.getValueType()) {
            case Value.NULL -> null;
            case Value.BINARY, Value.VARBINARY, Value.BLOB, Value.JAVA_OBJECT ->
                "\\x" + HexFormat.of().formatHex(value.getBytesNoCopy());
            case Value.ARRAY, Value.ROW -> value.getSQL(HasSQL.DEFAULT_SQL_FLAGS);
            default -> value.getString();
        };
    }

    private static String json(String text) {
        return ValueJson.get(text).getString();
    }
}
