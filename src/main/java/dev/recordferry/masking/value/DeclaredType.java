package dev.recordferry.masking.value;

import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.UserType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The base type under a declaration's domains and arrays. The catalog has the members of PostgreSQL's composites only
 * as SQL, so their types are parsed here.
 *
 * @param sql such as {@code public.geometry(Point,4326)}
 */
record DeclaredType(String sql, boolean array, Catalog catalog) {
    private static final Pattern MEMBER = Pattern.compile("(?s)(?:\"((?:[^\"]|\"\")*+)\"|(\\S++)) (.*)");
    private static final Pattern MODIFIER = Pattern.compile("\\((\\d++)(?:,(-?\\d++))?\\)");
    private static final Pattern DOMAIN_CLAUSES = Pattern.compile("(?s)^AS | (?:COLLATE|DEFAULT|NOT NULL)\\b.*");
    private static final Pattern SCHEMA = Pattern.compile("^(?:\"[^\"]*+\"|[^.(]*+)\\.");

    static DeclaredType of(String sql, Catalog catalog) {
        return new DeclaredType(sql, false, catalog).resolved();
    }

    /** In lower case and without a schema; {@code range} for any range type, and {@code multirange} for any of those. */
    String base() {
        String base = SCHEMA.matcher(sql).replaceFirst("").replace("\"", "").toLowerCase(Locale.ROOT);
        if (base.matches("(int[48]|num|ts|tstz|date)range")
                || userType(UserType.Kind.RANGE).isPresent()) {
            return "range";
        }
        return base.matches("\\w*multirange") ? "multirange" : base;
    }

    /** The members of a composite, or of an exported table's row type. */
    List<Column> members() {
        return userType(UserType.Kind.COMPOSITE)
                .map(type -> type.members().stream().map(this::member).toList())
                .or(() -> catalog.tables().stream()
                        .filter(table -> names(table.name()))
                        .findFirst()
                        .map(Table::columns))
                .orElse(List.of());
    }

    private DeclaredType resolved() {
        if (sql.endsWith("[]")) {
            return new DeclaredType(sql.substring(0, sql.length() - 2), true, catalog).resolved();
        }
        return userType(UserType.Kind.DOMAIN)
                .map(domain -> DOMAIN_CLAUSES.matcher(domain.definition()).replaceAll(""))
                .map(base -> new DeclaredType(base, array, catalog).resolved())
                .orElse(this);
    }

    private Optional<UserType> userType(UserType.Kind kind) {
        return catalog.types().stream()
                .filter(type -> type.kind() == kind && names(type.name()))
                .findFirst();
    }

    private boolean names(TableName name) {
        return sql.indexOf('.') > 0
                && StringUtils.remove(sql, '"').equals(StringUtils.remove(name.schema() + "." + name.name(), '"'));
    }

    private Column member(String declaration) {
        var parts = MEMBER.matcher(declaration).results().findFirst().orElseThrow();
        return Column.of(
                parts.group(1) == null ? parts.group(2) : parts.group(1).replace("\"\"", "\""),
                of(parts.group(3), catalog).describe(parts.group(3)));
    }

    private DataType describe(String declared) {
        Matcher modifier = MODIFIER.matcher(sql);
        boolean modified = modifier.find();
        Integer first = modified ? Integer.valueOf(modifier.group(1)) : null;
        Integer second = modified && modifier.group(2) != null ? Integer.valueOf(modifier.group(2)) : null;
        Integer fraction = modified ? first : Integer.valueOf(6);
        return switch (sql.endsWith(".citext") ? "text" : modifier.replaceFirst("")) {
            case "boolean" -> type(declared, Kind.BOOLEAN, null, null);
            case "smallint" -> type(declared, Kind.INTEGER, 16, null);
            case "integer" -> type(declared, Kind.INTEGER, 32, null);
            case "bigint" -> type(declared, Kind.INTEGER, 64, null);
            case "numeric" -> type(declared, Kind.DECIMAL, first, second);
            case "real" -> type(declared, Kind.FLOAT, 32, null);
            case "double precision" -> type(declared, Kind.FLOAT, 64, null);
            case "text", "character varying" -> type(declared, Kind.TEXT, first, null);
            case "name" -> type(declared, Kind.TEXT, 63, null);
            case "character", "bpchar" -> type(declared, Kind.PADDED_TEXT, first, null);
            case "bytea" -> type(declared, Kind.BINARY, null, null);
            case "date", "uuid", "json", "jsonb", "inet" ->
                type(declared, Kind.valueOf(sql.toUpperCase(Locale.ROOT)), null, null);
            case "time without time zone" -> type(declared, Kind.TIME, null, fraction);
            case "timestamp without time zone" -> type(declared, Kind.TIMESTAMP, null, fraction);
            case "timestamp with time zone" -> type(declared, Kind.TIMESTAMP_TZ, null, fraction);
            default -> type(declared, userType(UserType.Kind.ENUM).isPresent() ? Kind.ENUM : Kind.OTHER, null, null);
        };
    }

    private DataType type(String declared, Kind kind, @Nullable Integer size, @Nullable Integer scale) {
        return new DataType(declared, kind, size, scale, array);
    }
}
