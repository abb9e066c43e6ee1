package dev.recordferry.masking;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.Engine;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.UserType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The type that a masked value must have.
 *
 * @param type never an array
 * @param labels an enum's; empty if they are not known
 * @param ignoresCase whether its collation is case-insensitive, so that a reference may differ in case from its key
 * @param base the base type under domains and arrays, in lower case and without a schema
 * @param members those of a composite or of an exported table's row type; otherwise empty
 */
record Form(DataType type, String engine, List<String> labels, boolean ignoresCase, String base, List<Member> members) {
    /** @param nullable false only if its domain forbids NULL */
    record Member(Column column, Form form, boolean nullable) {}

    private static final Pattern FIRST_WORD = Pattern.compile("[ (].*", Pattern.DOTALL);
    private static final Pattern MYSQL_GEOMETRY = Pattern.compile("(?:multi)?(?:point|linestring|polygon)|geom\\w+");
    private static final Pattern CASELESS = Pattern.compile("(?i)\\bcitext\\b|ignorecase|deterministic = false|_ci\\b");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

    Form(DataType type, String engine, List<String> labels, boolean ignoresCase) {
        this(type, engine, labels, ignoresCase, type.sql(), List.of());
    }

    static Form of(Column column, Catalog catalog) {
        DataType type = column.type();
        UserTypes used = UserTypes.of(column, catalog);
        String declared = used.declaration();
        List<String> labels = new ArrayList<>();
        used.ofKind(UserType.Kind.ENUM).forEach(choice -> labels.addAll(choice.members()));
        if (type.kind() == Kind.ENUM && labels.isEmpty()) {
            LABEL.matcher(declared)
                    .results()
                    .forEach(label -> labels.add(label.group(1).replace("''", "'")));
        }
        DeclaredType declaredType = DeclaredType.of(type.sql(), catalog);
        List<Column> members = type.kind() == Kind.OTHER ? declaredType.members() : List.of();
        return new Form(
                new DataType(type.sql(), type.kind(), type.size(), type.scale(), false),
                catalog.engine(),
                labels,
                CASELESS.matcher(declared).find(),
                declaredType.base(),
                members.stream()
                        .map(member -> new Member(
                                member,
                                of(member, catalog),
                                !UserTypes.of(member, catalog).forbidNull()))
                        .toList());
    }

    /** A type with no size limit, as inside JSON. */
    Form unlimited(Kind kind) {
        return new Form(DataType.of(kind.name().toLowerCase(Locale.ROOT), kind), engine, List.of(), false);
    }

    /** The same type with another size limit. */
    Form sized(int size) {
        DataType sized = new DataType(type.sql(), kind(), size, type.scale(), false);
        return new Form(sized, engine, labels, ignoresCase, base, members);
    }

    /** The type whose values both columns of a foreign key can store. */
    Form narrowest(Form other) {
        if (!(text() && other.text())
                && (kind() != other.kind()
                        || (kind() == Kind.DECIMAL && !Objects.equals(type.scale(), other.type.scale())))) {
            throw new Unsuited("a foreign key joins the types " + type.sql() + " and " + other.type.sql()
                    + ", whose masked values would not match");
        }
        Form narrower = other.size() < size() ? other : this;
        return new Form(
                narrower.type, engine, narrower.labels, ignoresCase || other.ignoresCase, narrower.base, members);
    }

    boolean has(Engine.Trait trait) {
        return Engine.has(engine, trait);
    }

    String sql() {
        return type.sql();
    }

    Kind kind() {
        return type.kind();
    }

    boolean text() {
        return kind() == Kind.TEXT || kind() == Kind.PADDED_TEXT;
    }

    boolean json() {
        return kind() == Kind.JSON || kind() == Kind.JSONB;
    }

    /** The first word of the type, such as {@code hstore}, {@code bit} or {@code range}. */
    String name() {
        return FIRST_WORD.matcher(base).replaceFirst("");
    }

    boolean hstore() {
        return base.equals("hstore") && members.isEmpty();
    }

    /** Whether values are well-known binary, unlike PostgreSQL's own {@code point} and {@code polygon}. */
    boolean geometry() {
        return members.isEmpty()
                && (has(Engine.Trait.SRID_PREFIXED_GEOMETRY)
                        ? MYSQL_GEOMETRY.matcher(name()).matches()
                        : name().equals("geometry") || name().equals("geography"));
    }

    /** Whether a value contains other values, each of which a rule for the whole column masks. */
    boolean nested() {
        return json() || hstore() || !members.isEmpty();
    }

    boolean fits(String text) {
        return text.length() <= size() || length(text) <= size();
    }

    int size() {
        return requireNonNullElse(type.size(), Integer.MAX_VALUE);
    }

    /** In the units that the engine counts. */
    int length(String text) {
        return has(Engine.Trait.UTF16_TEXT_LENGTH) ? text.length() : text.codePointCount(0, text.length());
    }

    /** Returns the maximum length. Throws unless this is a text type of at least this many characters. */
    int room(int least) {
        if (!text()) {
            throw unsuited();
        }
        if (size() < least) {
            throw new Unsuited("it needs " + least + " characters, and " + type.sql() + " has fewer");
        }
        return size();
    }

    Unsuited unsuited() {
        return new Unsuited("it does not suit the type " + type.sql());
    }
}
