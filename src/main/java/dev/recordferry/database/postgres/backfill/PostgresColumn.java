package dev.recordferry.database.postgres.backfill;

import dev.recordferry.database.backfill.SelectedColumn;
import dev.recordferry.database.jdbc.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A selected column on PostgreSQL. Its {@code type} is one of {@link Types}. */
public record PostgresColumn(String name, int type, String typeName) implements SelectedColumn {
    /** The types that the driver reads as exact Java objects. */
    private static final Set<String> NATIVE_TYPES =
            Set.of("int2", "int4", "int8", "numeric", "float4", "float8", "bool", "bytea", "uuid");

    /** With a cast, which the server needs for a text or a NULL. */
    @Override
    public String placeholder() {
        return "(?::" + (typeName.startsWith("\"") ? typeName : Sql.quote(typeName)) + ")";
    }

    @Override
    public @Nullable Object read(ResultSet row, int index) throws SQLException {
        return switch (typeName) {
            case "date" -> row.getObject(index, LocalDate.class);
            case "timestamp" -> row.getObject(index, LocalDateTime.class);
            case "timestamptz" -> row.getObject(index, OffsetDateTime.class);
            default -> NATIVE_TYPES.contains(typeName) ? row.getObject(index) : row.getString(index);
        };
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value == null) {
            // With the type of the column's other values, or the driver would prepare the statement again.
            statement.setNull(index, NATIVE_TYPES.contains(typeName) && type != Types.BIT ? type : Types.OTHER);
        } else if (value instanceof String) {
            statement.setObject(index, value, Types.OTHER);
        } else {
            statement.setObject(index, value);
        }
    }
}
