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
 */
record Form(DataType type, String engine, List<String> labels, boolean ignoresCase) {
    private static final Pattern CASELESS = Pattern.compile("(?i)\\bcitext\\b|ignorecase|deterministic = false|_ci\\b");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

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
        return new Form(
                new DataType(type.sql(), type.kind(), type.size(), type.scale(), false),
                catalog.engine(),
                labels,
                CASELESS.matcher(declared).find());
    }

    /** A value of no limit, as inside JSON. */
    Form unlimited(DataType.Kind kind) {
        return new Form(DataType.of(kind.name().toLowerCase(Locale.ROOT), kind), engine, List.of(), false);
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
        return new Form(narrower.type, engine, narrower.labels, ignoresCase || other.ignoresCase);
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
