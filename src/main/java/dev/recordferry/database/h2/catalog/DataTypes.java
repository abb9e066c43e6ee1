package dev.recordferry.database.h2.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.DataType;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.TableName;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.h2.engine.Constants;
import org.h2.jdbc.JdbcResultSet;
import org.h2.value.ExtTypeInfoRow;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** What the types of one database's columns are made of. */
public final class DataTypes {
    private final Sql sql;
    private final Map<String, TypeInfo> parsed = new HashMap<>();
    private final Map<String, String> domains = new HashMap<>();

    DataTypes(Sql sql) {
        this.sql = sql;
    }

    /** Describes a column's type, and remembers what its domain stands for. */
    DataType describe(String base, @Nullable TableName domain) {
        String declared = base;
        if (domain != null) {
            declared = Sql.quote(domain);
            domains.put(declared, base);
        }
        TypeInfo type = parse(base);
        boolean array = type.getValueType() == Value.ARRAY;
        while (type.getValueType() == Value.ARRAY) {
            type = (TypeInfo) type.getExtTypeInfo();
        }
        Kind kind = kind(type);
        boolean scaled = EnumSet.of(Kind.DECIMAL, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMP_TZ)
                .contains(kind);
        return new DataType(declared, kind, size(type), scaled ? type.getScale() : null, array);
    }

    /** A type that was described here, in SQL and without its domain. */
    public String base(DataType type) {
        return domains.getOrDefault(type.sql(), type.sql());
    }

    public boolean isDomain(DataType type) {
        return domains.containsKey(type.sql());
    }

    public TypeInfo of(DataType type) {
        return parse(base(type));
    }

    public static List<TypeInfo> fields(TypeInfo row) {
        return ((ExtTypeInfoRow) row.getExtTypeInfo())
                .getFields().stream().map(Map.Entry::getValue).toList();
    }

    private TypeInfo parse(String type) {
        return parsed.computeIfAbsent(
                type,
                absent -> sql.list(
                                "SELECT CAST(NULL AS " + type + ")",
                                row -> row.unwrap(JdbcResultSet.class)
                                        .getResult()
                                        .getColumnType(0))
                        .get(0));
    }

    private static Kind kind(TypeInfo type) {
        return switch (type.getValueType()) {
            case Value.BOOLEAN -> Kind.BOOLEAN;
            case Value.TINYINT, Value.SMALLINT, Value.INTEGER, Value.BIGINT -> Kind.INTEGER;
            case Value.NUMERIC -> Kind.DECIMAL;
            // A DECFLOAT's exponent may reach two billion, so plain digits will not do.
            case Value.REAL, Value.DOUBLE, Value.DECFLOAT -> Kind.FLOAT;
            case Value.VARCHAR, Value.VARCHAR_IGNORECASE, Value.CLOB -> Kind.TEXT;
            case Value.CHAR -> Kind.PADDED_TEXT;
            case Value.BINARY, Value.VARBINARY, Value.BLOB, Value.JAVA_OBJECT -> Kind.BINARY;
            case Value.DATE -> Kind.DATE;
            case Value.TIME -> Kind.TIME;
            case Value.TIMESTAMP -> Kind.TIMESTAMP;
            case Value.TIMESTAMP_TZ -> Kind.TIMESTAMP_TZ;
            case Value.UUID -> Kind.UUID;
            case Value.JSON -> Kind.JSONB;
            case Value.ENUM -> Kind.ENUM;
            default -> Kind.OTHER;
        };
    }

    private static @Nullable Integer size(TypeInfo type) {
        return switch (type.getValueType()) {
            case Value.TINYINT -> 8;
            case Value.SMALLINT -> 16;
            case Value.INTEGER, Value.REAL -> 32;
            case Value.BIGINT, Value.DOUBLE -> 64;
            case Value.NUMERIC, Value.CHAR, Value.VARCHAR, Value.VARCHAR_IGNORECASE, Value.CLOB ->
                type.getPrecision() < Constants.MAX_STRING_LENGTH ? Integer.valueOf((int) type.getPrecision()) : null;
            default -> null;
        };
    }
}
