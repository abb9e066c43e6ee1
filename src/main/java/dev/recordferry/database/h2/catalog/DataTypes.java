package dev.recordferry.database.h2.catalog;

import dev.recordferry.database.h2.internal.H2Type;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.DataType;
import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.h2.jdbc.JdbcResultSet;
import org.h2.value.ExtTypeInfoRow;
import org.h2.value.TypeInfo;
import org.jspecify.annotations.Nullable;

/** What the types of one database's columns are made of. */
public final class DataTypes {
    private final Sql sql;
    private final Map<String, H2Type> types = new HashMap<>();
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
        return parseType(base).describe(declared);
    }

    /** A type that was described here, in SQL and without its domain. */
    public String base(DataType type) {
        return domains.getOrDefault(type.sql(), type.sql());
    }

    public boolean isDomain(DataType type) {
        return domains.containsKey(type.sql());
    }

    public H2Type type(DataType type) {
        return parseType(base(type));
    }

    private H2Type parseType(String type) {
        return types.computeIfAbsent(type, absent -> H2Type.parse(sql, type));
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
}
