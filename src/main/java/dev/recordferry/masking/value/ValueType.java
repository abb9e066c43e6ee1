package dev.recordferry.masking.value;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.Engine;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.UserType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The type that a masked value must have.
 *
 * @param dataType never an array
 * @param labels an enum's; empty if they are not known
 * @param ignoresCase whether its collation is case-insensitive, so that a reference may differ in case from its key
 * @param base the base type under domains and arrays, in lower case and without a schema
 * @param members those of a composite or of an exported table's row type; otherwise empty
 */
public record ValueType(
        DataType dataType, String engine, List<String> labels, boolean ignoresCase, String base, List<Member> members) {
    /** A member of a composite, which is nullable unless its domain is NOT NULL. */
    public record Member(Column column, ValueType type, boolean nullable) {}

    private static final Pattern FIRST_WORD = Pattern.compile("[ (].*", Pattern.DOTALL);
    private static final Pattern MYSQL_GEOMETRY = Pattern.compile("(?:multi)?(?:point|linestring|polygon)|geom\\w+");
    private static final Pattern CASELESS = Pattern.compile("(?i)\\bcitext\\b|ignorecase|deterministic = false|_ci\\b");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

    public ValueType(DataType type, String engine, List<String> labels, boolean ignoresCase) {
        this(type, engine, labels, ignoresCase, type.sql(), List.of());
    }

    public static ValueType of(Column column, Catalog catalog) {
        DataType type = column.type();
        ColumnUserTypes used = ColumnUserTypes.of(column, catalog);
        String declared = used.declaration();
        List<String> labels = new ArrayList<>();
        used.ofKind(UserType.Kind.ENUM).forEach(choice -> labels.addAll(choice.members()));
        if (type.kind() == Kind.ENUM && labels.isEmpty()) {
            Matcher quoted = LABEL.matcher(declared);
            quoted.results().forEach(label -> labels.add(label.group(1).replace("''", "'")));
        }
        DeclaredType declaredType = DeclaredType.of(type.sql(), catalog);
        List<Member> members = new ArrayList<>();
        for (Column member : type.kind() == Kind.OTHER ? declaredType.members() : List.<Column>of()) {
            boolean nullable = !ColumnUserTypes.of(member, catalog).forbidNull();
            members.add(new Member(member, of(member, catalog), nullable));
        }
        DataType element = new DataType(type.sql(), type.kind(), type.size(), type.scale(), false);
        boolean ignoresCase = CASELESS.matcher(declared).find();
        return new ValueType(element, catalog.engine(), labels, ignoresCase, declaredType.base(), members);
    }

    /** A type with no size limit, as inside JSON. */
    public ValueType unlimited(Kind kind) {
        return new ValueType(DataType.of(kind.name().toLowerCase(Locale.ROOT), kind), engine, List.of(), false);
    }

    /** The same type with another size limit. */
    public ValueType sized(int size) {
        DataType sized = new DataType(dataType.sql(), kind(), size, dataType.scale(), false);
        return new ValueType(sized, engine, labels, ignoresCase, base, members);
    }

    /** The type whose values both columns of a foreign key can store. */
    public ValueType narrowest(ValueType other) {
        if (!(text() && other.text())
                && (kind() != other.kind()
                        || (kind() == Kind.DECIMAL && !Objects.equals(dataType.scale(), other.dataType.scale())))) {
            throw new UnsuitableRuleException("a foreign key joins the types " + dataType.sql() + " and "
                    + other.dataType.sql() + ", whose masked values would not match");
        }
        ValueType narrower = other.size() < size() ? other : this;
        return new ValueType(
                narrower.dataType, engine, narrower.labels, ignoresCase || other.ignoresCase, narrower.base, members);
    }

    public boolean has(Engine.Trait trait) {
        return Engine.has(engine, trait);
    }

    public String sql() {
        return dataType.sql();
    }

    public Kind kind() {
        return dataType.kind();
    }

    public boolean text() {
        return kind() == Kind.TEXT || kind() == Kind.PADDED_TEXT;
    }

    public boolean json() {
        return kind() == Kind.JSON || kind() == Kind.JSONB;
    }

    /** The first word of the type, such as {@code hstore}, {@code bit} or {@code range}. */
    public String name() {
        return FIRST_WORD.matcher(base).replaceFirst("");
    }

    public boolean hstore() {
        return base.equals("hstore") && members.isEmpty();
    }

    /** Whether values are well-known binary, unlike PostgreSQL's own {@code point} and {@code polygon}. */
    public boolean geometry() {
        return members.isEmpty()
                && (has(Engine.Trait.SRID_PREFIXED_GEOMETRY)
                        ? MYSQL_GEOMETRY.matcher(name()).matches()
                        : name().equals("geometry") || name().equals("geography"));
    }

    /** Whether a value contains other values, each of which a rule for the whole column masks. */
    public boolean nested() {
        return json() || hstore() || !members.isEmpty();
    }

    public boolean fits(String text) {
        return text.length() <= size() || length(text) <= size();
    }

    public int size() {
        return requireNonNullElse(dataType.size(), Integer.MAX_VALUE);
    }

    /** In the units that the engine counts. */
    public int length(String text) {
        return has(Engine.Trait.UTF16_TEXT_LENGTH) ? text.length() : text.codePointCount(0, text.length());
    }

    /** Returns the maximum length. Throws unless this is a text type of at least this many characters. */
    public int requireLength(int least) {
        if (!text()) {
            throw unsupported();
        }
        if (size() < least) {
            throw new UnsuitableRuleException("it needs " + least + " characters, and " + sql() + " has fewer");
        }
        return size();
    }

    public UnsuitableRuleException unsupported() {
        return new UnsuitableRuleException("it does not suit the type " + dataType.sql());
    }
}
