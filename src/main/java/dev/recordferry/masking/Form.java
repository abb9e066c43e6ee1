package dev.recordferry.masking;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.UserType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * What a masked value must fit.
 *
 * @param type never an array
 * @param labels an enum's; empty if they are not known
 * @param ignoresCase whether texts that differ by case alone are equal, so that one may refer to the other
 * @param base the type beneath domains and arrays, in lower case and without a schema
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
        if (type.kind() == DataType.Kind.ENUM && labels.isEmpty()) {
            LABEL.matcher(declared)
                    .results()
                    .forEach(label -> labels.add(label.group(1).replace("''", "'")));
        }
        DeclaredType beneath = DeclaredType.of(type.sql(), catalog);
        List<Column> members = type.kind() == DataType.Kind.OTHER ? beneath.members() : List.of();
        return new Form(
                new DataType(type.sql(), type.kind(), type.size(), type.scale(), false),
                catalog.engine(),
                labels,
                CASELESS.matcher(declared).find(),
                beneath.base(),
                members.stream()
                        .map(member -> new Member(
                                member,
                                of(member, catalog),
                                !UserTypes.of(member, catalog).forbidNull()))
                        .toList());
    }

    /** A value of no limit, as inside JSON. */
    Form unlimited(DataType.Kind kind) {
        return new Form(DataType.of(kind.name().toLowerCase(Locale.ROOT), kind), engine, List.of(), false);
    }

    /** The same with another limit. */
    Form sized(int size) {
        DataType sized = new DataType(type.sql(), kind(), size, type.scale(), false);
        return new Form(sized, engine, labels, ignoresCase, base, members);
    }

    /** What fits both. */
    Form narrowest(Form other) {
        if (!(text() && other.text())
                && (kind() != other.kind()
                        || (kind() == DataType.Kind.DECIMAL && !Objects.equals(type.scale(), other.type.scale())))) {
            throw new Unsuited("a foreign key joins the types " + type.sql() + " and " + other.type.sql()
                    + ", whose masked values would not match");
        }
        Form narrower = other.size() < size() ? other : this;
        return new Form(
                narrower.type, engine, narrower.labels, ignoresCase || other.ignoresCase, narrower.base, members);
    }

    DataType.Kind kind() {
        return type.kind();
    }

    boolean text() {
        return kind() == DataType.Kind.TEXT || kind() == DataType.Kind.PADDED_TEXT;
    }

    boolean json() {
        return kind() == DataType.Kind.JSON || kind() == DataType.Kind.JSONB;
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
                && (engine.equals("mysql")
                        ? MYSQL_GEOMETRY.matcher(name()).matches()
                        : name().equals("geometry") || name().equals("geography"));
    }

    /** Whether a value holds others, each of which a rule for the whole masks. */
    boolean nested() {
        return json() || hstore() || !members.isEmpty();
    }

    boolean fits(String text) {
        return text.length() <= size() || length(text) <= size();
    }

    int size() {
        return requireNonNullElse(type.size(), Integer.MAX_VALUE);
    }

    /** As the engine counts it. */
    int length(String text) {
        return engine.equals("h2") ? text.length() : text.codePointCount(0, text.length());
    }

    /** The size of a text, which must have room for so many characters. */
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
