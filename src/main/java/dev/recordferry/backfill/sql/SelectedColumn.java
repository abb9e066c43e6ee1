package dev.recordferry.backfill.sql;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Wording;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A selected column, and how its values get to Java and back unchanged. A driver's own choice of class would not do:
 * {@link java.sql.Timestamp} moves a time that this machine's zone skips.
 *
 * @param type one of {@link Types}
 * @param typeName the engine's own, in lower case but on PostgreSQL
 * @param mark what stands for its value in a statement
 */
public record SelectedColumn(String name, int type, String typeName, String mark, Dialect dialect) {
    private static final Set<String> POSTGRES_OBJECTS =
            Set.of("int2", "int4", "int8", "numeric", "float4", "float8", "bool", "bytea", "uuid");
    private static final Set<String> MYSQL_TIMES = Set.of("date", "time", "datetime", "timestamp", "year");

    public static List<SelectedColumn> all(ResultSetMetaData columns, Dialect dialect) throws SQLException {
        List<SelectedColumn> fields = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            String name = columns.getColumnLabel(i);
            if (find(fields, name).isPresent()) {
                throw new SettingsException("select has two columns named " + name + ". Rename one with AS.");
            }
            String given = columns.getColumnTypeName(i);
            String typeName = dialect != Dialect.POSTGRES
                    ? given.toLowerCase(Locale.ROOT)
                    : switch (given) {
                        case "smallserial" -> "int2";
                        case "serial" -> "int4";
                        case "bigserial" -> "int8";
                        default -> given;
                    };
            String mark = dialect.mark(typeName, columns.getPrecision(i), columns.getScale(i));
            fields.add(new SelectedColumn(name, columns.getColumnType(i), typeName, mark, dialect));
        }
        return fields;
    }

    public static Optional<SelectedColumn> find(List<SelectedColumn> fields, String name) {
        return fields.stream()
                .filter(field -> field.name.equalsIgnoreCase(name))
                .findFirst();
    }

    public static SettingsException missing(String use, List<SelectedColumn> fields) {
        return new SettingsException(use + ", and select has no such column. It has "
                + Wording.list(fields.stream().map(SelectedColumn::name).toList()) + ".");
    }

    /** In a query over the selection, which is named {@code s} there. */
    public String reference() {
        return "s." + dialect.quote(name);
    }

    public boolean isMySqlTimestamp() {
        return dialect == Dialect.MYSQL && typeName.equals("timestamp");
    }

    /** What to select for it. MySQL rounds a FLOAT that it sends, and its drivers move or refuse some dates. */
    public String exactly() {
        if (isMySqlTimestamp()) {
            return RepeatedHour.select(reference());
        }
        if (dialect == Dialect.MYSQL && MYSQL_TIMES.contains(typeName)) {
            return "CAST(" + reference() + " AS CHAR)";
        }
        return dialect == Dialect.MYSQL && type == Types.REAL ? reference() + " + 0e0" : reference();
    }

    public @Nullable Object read(ResultSet row, int at) throws SQLException {
        return switch (dialect) {
            case POSTGRES ->
                switch (typeName) {
                    case "date" -> row.getObject(at, LocalDate.class);
                    case "timestamp" -> row.getObject(at, LocalDateTime.class);
                    case "timestamptz" -> row.getObject(at, OffsetDateTime.class);
                    default -> POSTGRES_OBJECTS.contains(typeName) ? row.getObject(at) : row.getString(at);
                };
            case MYSQL -> MYSQL_TIMES.contains(typeName) ? row.getString(at) : readMySql(row, at);
            case H2 -> readH2(row, at);
        };
    }

    private @Nullable Object readMySql(ResultSet row, int at) throws SQLException {
        if (typeName.equals("bit") || type == Types.BIT || type == Types.BOOLEAN) {
            long number = row.getLong(at);
            if (row.wasNull()) {
                return null;
            }
            return number < 0 && typeName.equals("bit")
                    ? new BigInteger(Long.toUnsignedString(number))
                    : (Object) number;
        }
        return switch (type) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.REAL, Types.DOUBLE ->
                row.getObject(at);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> row.getBytes(at);
            default -> row.getString(at);
        };
    }

    private @Nullable Object readH2(ResultSet row, int at) throws SQLException {
        return switch (type) {
            case Types.DATE -> row.getObject(at, LocalDate.class);
            case Types.TIME -> row.getObject(at, LocalTime.class);
            case Types.TIME_WITH_TIMEZONE -> row.getObject(at, OffsetTime.class);
            case Types.TIMESTAMP -> row.getObject(at, LocalDateTime.class);
            case Types.CLOB -> row.getString(at);
            case Types.BLOB, Types.JAVA_OBJECT -> row.getBytes(at);
            case Types.ARRAY -> {
                Array array = row.getArray(at);
                if (array == null) {
                    yield null;
                }
                SelectedColumn element = new SelectedColumn(
                        name, array.getBaseType(), array.getBaseTypeName().toLowerCase(Locale.ROOT), "?", dialect);
                List<@Nullable Object> elements = new ArrayList<>();
                try (ResultSet each = array.getResultSet()) {
                    while (each.next()) {
                        elements.add(element.read(each, 2));
                    }
                }
                yield elements.toArray();
            }
            default ->
                typeName.startsWith("interval") || typeName.startsWith("geometry")
                        ? row.getString(at)
                        : row.getObject(at);
        };
    }

    public void bind(PreparedStatement statement, int at, @Nullable Object value) throws SQLException {
        if (dialect != Dialect.POSTGRES) {
            statement.setObject(at, value);
        } else if (value == null) {
            // With the type that its other values have, or the driver would prepare the statement anew.
            statement.setNull(at, POSTGRES_OBJECTS.contains(typeName) && type != Types.BIT ? type : Types.OTHER);
        } else if (value instanceof String) {
            statement.setObject(at, value, Types.OTHER);
        } else {
            statement.setObject(at, value);
        }
    }

    /** Such as {@code id=7}, cut short if it is long. */
    public String show(@Nullable Object value) {
        String text = value instanceof byte[] bytes
                ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 40))
                : value instanceof Object[] array ? Arrays.deepToString(array) : Objects.toString(value, "NULL");
        return name + "=" + StringUtils.abbreviate(text, 80).replaceAll("\\p{Cc}", " ");
    }

    public static String show(List<SelectedColumn> fields, Map<String, Object> row) {
        return fields.stream().map(field -> field.show(row.get(field.name))).collect(joining(", "));
    }
}
