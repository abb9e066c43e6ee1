package dev.recordferry.database.h2.catalog;

import dev.recordferry.database.h2.internal.H2Type;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.DataType;
import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types of one database's columns, with their domains resolved. */
public final class DataTypes {
    private final Sql sql;
    private final Map<String, H2Type> parsed = new HashMap<>();
    private final Map<String, String> domains = new HashMap<>();

    DataTypes(Sql sql) {
        this.sql = sql;
    }

    /** Describes a column's type, and remembers its domain's base type. */
    DataType describe(String base, @Nullable TableName domain) {
        if (domain != null) {
            domains.put(Sql.quote(domain), base);
        }
        return parse(base).describe(domain == null ? base : Sql.quote(domain));
    }

    /** The SQL of a type that {@link #describe} returned, without its domain. */
    public String base(DataType type) {
        return domains.getOrDefault(type.sql(), type.sql());
    }

    public boolean isDomain(DataType type) {
        return domains.containsKey(type.sql());
    }

    public H2Type type(DataType type) {
        return parse(base(type));
    }

    private H2Type parse(String type) {
        return parsed.computeIfAbsent(type, absent -> H2Type.parse(sql, type));
    }
}
