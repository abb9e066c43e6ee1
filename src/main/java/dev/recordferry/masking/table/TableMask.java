package dev.recordferry.masking.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.masking.rules.Rules;
import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.MaskKeys;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.catalog.AppliedMask;
import dev.recordferry.model.catalog.UserType;
import dev.recordferry.storage.scratch.Scratch;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The masks of one table, which may be none. */
public class TableMask {
    /** The rule that the manifest records for a generated column that is sent as NULL. */
    public static final String WITHHELD = "withheld";

    public static final int PREVIEW_WIDTH = 60;

    final Table original;
    private final Table table;
    private final Map<String, ColumnMask> columns;
    private final List<UserType> relaxedDomains;
    final Rules rules;

    public TableMask(
            Table original, Table table, Map<String, ColumnMask> columns, List<UserType> relaxed, Rules rules) {
        this.original = original;
        this.table = table;
        this.columns = columns;
        this.relaxedDomains = relaxed;
        this.rules = rules;
    }

    /** For a table that no line can name. Its rules are never used. */
    public static TableMask none(Table table) {
        return new TableMask(table, table, Map.of(), List.of(), new Rules("", Locale.ROOT));
    }

    /** The source's definition. */
    public Table original() {
        return original;
    }

    /** The definition to read rows with, and to publish. */
    public Table table() {
        return table;
    }

    /** Whether rows must pass through its masker. */
    public boolean masksValues() {
        return !columns.isEmpty();
    }

    /** The conditions of the row groups that its masks depend on, which are read with each row. */
    public List<String> conditions() {
        return List.of();
    }

    /** The masks of the rows with this 1 or 0 for each of the {@link #conditions}. Throws if their rules conflict. */
    public Map<String, ColumnMask> columnsFor(String membership) {
        return columns;
    }

    /** Whether it masks the column in any row. */
    public boolean masks(String column) {
        return columns.containsKey(column);
    }

    boolean dependsOnRow(String column) {
        return false;
    }

    /** For one run, since it remembers results in order to detect collisions. */
    public RowMasker masker(Scratch scratch) {
        return new RowMasker(this, columns, rules::keys, scratch);
    }

    /** What the manifest records. */
    public List<AppliedMask> describe() {
        return table.columns().stream()
                .flatMap(column -> column.withheld()
                        ? Stream.of(new AppliedMask(column.name(), "", WITHHELD, MaskKeys.digest(WITHHELD)))
                        : Stream.ofNullable(columns.get(column.name())).flatMap(ColumnMask::describe))
                .toList();
    }

    /** The columns whose masks differ from those of an earlier run. */
    public Set<String> changedSince(List<AppliedMask> earlier) {
        Map<String, Set<AppliedMask>> before = byColumn(earlier);
        Map<String, Set<AppliedMask>> now = byColumn(describe());
        return table.columnNames().stream()
                .filter(column -> !Objects.equals(before.get(column), now.get(column)))
                .collect(toSet());
    }

    /** The unique keys of the source in which masked rows could collide. */
    public List<List<String>> uniqueKeys() {
        return new UniqueColumns(original)
                .plainKeys().stream()
                        .filter(key -> key.stream().anyMatch(this::mayCollide))
                        .toList();
    }

    /** The columns in which its {@link #masker} may have to compare the values of all rows. */
    public List<String> columnsCheckedForCollisions() {
        return columns.values().stream()
                .filter(mask -> mask.checksCollisions() || dependsOnRow(mask.column()))
                .map(ColumnMask::column)
                .toList();
    }

    /**
     * Whether a run that reads only the written rows must compare this column's masked values with those of all others. A
     * long hash needs that only in the key, where a collision would lose a row. Elsewhere it would stop the import.
     */
    public boolean needsUnwrittenRows(String column) {
        ColumnMask mask = columns.get(column);
        boolean longHash = mask != null && mask.masker().distinct() == CompiledRule.Distinct.BY_LONG_HASH;
        return mayCollide(column)
                && (!longHash || dependsOnRow(column) || table.key().contains(column));
    }

    /** For a fingerprint of a text that may quote a masked value: its keyed hash, if the table has masks. */
    public String conceal(String text) {
        return masksValues() ? Long.toString(rules.keys().hash(text).high()) : text;
    }

    private boolean mayCollide(String column) {
        ColumnMask mask = columns.get(column);
        return mask != null && (dependsOnRow(column) || mask.masker().distinct() != CompiledRule.Distinct.ONE_TO_ONE);
    }

    /** The error for two rows that have become equal in these columns. */
    public FerryException collision(List<String> set) {
        return new FerryException(
                "Two rows of " + table.name() + " collide in " + String.join(", ", set)
                        + " once they are masked, and that must be unique",
                "Nothing was published. Give it another rule, or change maskSecret.");
    }

    /** The masked columns of a row that has been masked. A partly masked document is not shown. */
    public String preview(byte[] line) {
        return columns.values().stream()
                .map(mask -> mask.column() + "=" + preview(line, mask))
                .collect(joining(" | "));
    }

    private String preview(byte[] line, ColumnMask mask) {
        int start = Lines.fieldStart(line, Layout.ofRows(table).position(mask.column()));
        int end = Lines.fieldEnd(line, start);
        if (Lines.isNull(line, start, end)) {
            return "NULL";
        } else if (dependsOnRow(mask.column())) {
            return "(by row group)";
        }
        String text = new String(line, start, Math.min(end - start, 4 * (PREVIEW_WIDTH + 1)), UTF_8);
        boolean partial = !mask.rules().containsKey("") || mask.rules().containsValue(Rules.KEEP);
        return partial ? "(masked in places)" : StringUtils.abbreviate(text, PREVIEW_WIDTH);
    }

    /** The names of the constraints and indexes that the published definition lacks. */
    public List<String> omittedConstraints() {
        List<Constraint> published = table.constraints();
        Stream<Constraint> omitted = original.constraints().stream().filter(each -> !published.contains(each));
        Stream<String> domains = relaxedDomains.stream().map(domain -> "the checks of the domain " + domain.name());
        return Stream.concat(omitted.map(Constraint::name), domains).toList();
    }

    /** The domains that are published without their checks, since masked values need not satisfy them. */
    public List<UserType> relaxedDomains() {
        return relaxedDomains;
    }

    private static Map<String, Set<AppliedMask>> byColumn(List<AppliedMask> masks) {
        return masks.stream().collect(groupingBy(AppliedMask::column, toSet()));
    }
}
