package dev.recordferry.database.postgres.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.DataType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Resolves a type's domains and arrays to its base type. */
final class DataTypes {
    /** PostgreSQL adds this to the length and precision in a type modifier. */
    private static final int HEADER = 4;

    private record Type(long oid, String name, char typtype, boolean array, long baseOid, int modifier) {
        static Type read(ResultSet row) throws SQLException {
            char typtype = row.getString(3).charAt(0);
            return new Type(
                    row.getLong(1), row.getString(2), typtype, row.getBoolean(4), row.getLong(5), row.getInt(6));
        }
    }

    private final Map<Long, Type> types = new HashMap<>();

    DataTypes(Sql sql) {
        String query = """
                SELECT oid, CASE WHEN typtype = 'b' THEN typname ELSE '' END, typtype, typcategory = 'A' AND typlen = -1 AND typtype = 'b' AND typstorage <> 'p',
                       CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, typtypmod
                FROM pg_type WHERE typrelid = 0""";
        sql.list(query, Type::read).forEach(type -> types.put(type.oid(), type));
    }

    DataType describe(String sql, long oid, int declared) {
        boolean array = false;
        int modifier = declared;
        Type type = types.get(oid);
        while (type != null && (type.typtype() == 'd' || (type.array() && !array))) {
            array |= type.array();
            modifier = modifier < 0 ? type.modifier() : modifier;
            type = types.get(type.baseOid());
        }
        DataType.Kind kind =
                type == null ? DataType.Kind.OTHER : type.typtype() == 'e' ? DataType.Kind.ENUM : kindOf(type.name());
        return new DataType(sql, kind, size(type == null ? "" : type.name(), modifier), scale(kind, modifier), array);
    }

    private static DataType.Kind kindOf(String name) {
        return switch (name) {
            case "bool" -> DataType.Kind.BOOLEAN;
            case "int2", "int4", "int8" -> DataType.Kind.INTEGER;
            case "numeric" -> DataType.Kind.DECIMAL;
            case "float4", "float8" -> DataType.Kind.FLOAT;
            case "text", "varchar", "name", "citext" -> DataType.Kind.TEXT;
            case "bpchar" -> DataType.Kind.PADDED_TEXT;
            case "bytea" -> DataType.Kind.BINARY;
            case "date" -> DataType.Kind.DATE;
            case "time" -> DataType.Kind.TIME;
            case "timestamp" -> DataType.Kind.TIMESTAMP;
            case "timestamptz" -> DataType.Kind.TIMESTAMP_TZ;
            case "uuid" -> DataType.Kind.UUID;
            case "json" -> DataType.Kind.JSON;
            case "jsonb" -> DataType.Kind.JSONB;
            case "inet" -> DataType.Kind.INET;
            default -> DataType.Kind.OTHER;
        };
    }

    private static @Nullable Integer size(String name, int modifier) {
        return switch (name) {
            case "int2" -> 16;
            case "int4", "float4" -> 32;
            case "int8", "float8" -> 64;
            case "name" -> 63;
            case "varchar", "bpchar" -> modifier < 0 ? null : Integer.valueOf(modifier - HEADER);
            case "numeric" -> modifier < 0 ? null : Integer.valueOf((modifier - HEADER) >> 16);
            default -> null;
        };
    }

    private static @Nullable Integer scale(DataType.Kind kind, int modifier) {
        return switch (kind) {
            // Eleven bits, signed.
            case DECIMAL -> modifier < 0 ? null : Integer.valueOf((((modifier - HEADER) & 0x7ff) ^ 0x400) - 0x400);
            case TIME, TIMESTAMP, TIMESTAMP_TZ -> modifier < 0 ? 6 : modifier;
            default -> null;
        };
    }
}
