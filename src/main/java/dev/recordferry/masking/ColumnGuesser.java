package dev.recordferry.masking;

import dev.recordferry.masking.Classifier.Trait;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.UserType;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Guesses what the columns of one table contain: from the definition where possible, and otherwise with the {@link
 * Classifier}.
 */
final class ColumnGuesser {
    static final Guess MIGRATIONS = Guess.keep("the record of schema migrations");
    static final Guess GENERATED = Guess.keep("generated, so computed anew if it reads a masked column");

    private static final int LARGEST_LOOKUP = 2000;
    private static final Predicate<String> LISTS_VALUES =
            Formats.matches("(?is)(?!.*(?:\\bNOT\\s*(?:IN\\b|\\()|\\bOR\\b(?!.*IS NULL))).*(?:\\bIN\\s*\\(|= ANY).*");
    private static final Predicate<String> HARMLESS_TYPE =
            Formats.matches("(?s)(?:interval|(?:ts|tstz)(?:multi)?range|set|time|timetz)\\b.*");

    private final Catalog catalog;
    private final Predicate<ColumnName> inForeignKey;
    private final Table table;
    private final boolean migrations;
    private final EnumSet<Trait> traits = EnumSet.noneOf(Trait.class);

    /** @param rows the table's estimated row count; 0 if it is not known */
    ColumnGuesser(Catalog catalog, Predicate<ColumnName> inForeignKey, Table table, long rows) {
        this.catalog = catalog;
        this.inForeignKey = inForeignKey;
        this.table = table;
        String name = Hints.words(table.name().name());
        List<String> columns = table.columnNames().stream().map(Hints::words).toList();
        // An application may have a table of that name for its users' own moves.
        migrations = Hints.MIGRATION_TABLE.test(name)
                && table.foreignKeys().isEmpty()
                && columns.stream().noneMatch(column -> column.endsWith("_id") && Hints.PEOPLE.test(column));
        if (columns.stream().anyMatch(Hints.SETTING_VALUE)) {
            traits.add(Trait.BESIDE_VALUE);
        }
        if (Hints.LOOKUP_TABLE.test(name)
                && rows <= LARGEST_LOOKUP
                && columns.stream().noneMatch(Hints.PEOPLE)
                && table.foreignKeys().stream()
                        .noneMatch(key -> Hints.PEOPLE.test(Hints.words(String.valueOf(key.references()))))) {
            traits.add(Trait.LOOKUP);
        }
    }

    /** @param values a sample without NULLs; of an array, the elements */
    Guess guess(Column column, List<String> values) {
        Form form = Form.of(column, catalog);
        boolean key = table.key().contains(column.name()) || inForeignKey.test(ColumnName.of(table, column));
        if (migrations && !Hints.words(column.name()).endsWith("_by")) {
            return MIGRATIONS;
        }
        if (column.generated() != null && !key) {
            return GENERATED;
        }
        if (Spelling.flag(column.type()) || column.type().sql().equals("bit(1)")) {
            return Guess.keep("a flag");
        }
        if (form.geometry() || form.name().equals("point")) {
            return Guess.of("holds coordinates", "coordinate");
        }
        if (form.kind() == DataType.Kind.OTHER && (HARMLESS_TYPE.test(form.name()) || HARMLESS_TYPE.test(form.sql()))) {
            return Guess.keep("a time, a duration or the schema's own labels");
        }
        if (form.name().equals("money")) {
            return Classifier.classify(table.name().name(), column.name(), DataType.Kind.DECIMAL, List.of());
        }
        boolean listed = checks(column)
                .anyMatch(check -> LISTS_VALUES.test(check)
                        && values.stream()
                                .allMatch(value -> check.contains(value.strip().replace("'", "''"))));
        Set<Trait> all = EnumSet.copyOf(traits);
        if (key) {
            all.add(Trait.KEY);
        }
        if (column.defaultValue() != null
                || column.sequence() != null
                || column.identity() != null
                || (form.text() && form.size() <= 50)) {
            all.add(Trait.NARROW);
        }
        return Classifier.classify(
                table.name().name(), column.name(), listed ? DataType.Kind.ENUM : form.kind(), values, all);
    }

    /** The checks of a column's domains, and the table's checks that read only this column. */
    private Stream<String> checks(Column column) {
        return Stream.concat(
                UserTypes.of(column, catalog).ofKind(UserType.Kind.DOMAIN).flatMap(domain -> domain.members().stream()),
                table.constraints().stream()
                        .filter(check -> check.kind() == Constraint.Kind.CHECK
                                && check.columns().equals(List.of(column.name())))
                        .map(Constraint::definition));
    }
}
