package dev.recordferry.database.h2.backfill;

import dev.recordferry.database.backfill.SelectedColumn;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * @param type one of {@link Types}
 * @param typeName in lower case
 */
record H2Column(String name, int type, String typeName, int precision, int scale) implements SelectedColumn {
    /** With a cast, or H2 would infer the type from the other operand, and round 1.25 to 1 in {@code ? * 100}. */
    @Override
    public String placeholder() {
        // The names of these types omit the sizes of their parts, or have lost their letter case.
        return typeName.matches("(?s)(?:enum|row|geometry|null|java_object)\\b.*|.* array")
                ? "?"
                : "CAST(? AS " + sizedType() + ")";
    }

    /** Without a size, these types would truncate or round a value. */
    private String sizedType() {
        return switch (typeName) {
            case "numeric", "decimal" -> typeName + "(" + precision + ", " + scale + ")";
            case "character", "binary", "float" -> typeName + "(" + precision + ")";
            case "interval second" -> "interval second(18, 9)";
            default ->
                typeName.replaceFirst("^interval \\w+", "$0(18)").replaceFirst("^time(?:stamp)?|to second$", "$0(9)");
        };
    }

    @Override
    public @Nullable Object read(ResultSet row, int index) throws SQLException {
        return switch (type) {
            case Types.DATE -> row.getObject(index, LocalDate.class);
            case Types.TIME -> row.getObject(index, LocalTime.class);
            case Types.TIME_WITH_TIMEZONE -> row.getObject(index, OffsetTime.class);
            case Types.TIMESTAMP -> row.getObject(index, LocalDateTime.class);
            case Types.CLOB -> row.getString(index);
            case Types.BLOB, Types.JAVA_OBJECT -> row.getBytes(index);
            case Types.ARRAY -> {
                Array array = row.getArray(index);
                if (array == null) {
                    yield null;
                }
                SelectedColumn element = new H2Column(
                        name, array.getBaseType(), array.getBaseTypeName().toLowerCase(Locale.ROOT), 0, 0);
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
                        ? row.getString(index)
                        : row.getObject(index);
        };
    }
}
