package dev.recordferry.database.mysql.catalog;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.Violation;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.write.Violations;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects violations by querying for the offending rows. */
public final class MySqlViolations extends Violations {
    /** A column without a default, a failed check on MySQL, and a truncated value: these have no SQLSTATE of their own. */
    private static final Set<Integer> DATA_ERRORS = Set.of(1364, 3819, 1265);

    private final Sql sql;
    private final Set<ForeignKey> orphaned = new LinkedHashSet<>();
    private SourceOrphans orphans = SourceOrphans.NONE;
    private Report report = line -> {};

    public MySqlViolations(Sql sql) {
        this.sql = sql;
    }

    /** Says which orphans are no violations from now on, and where they are reported instead. */
    public synchronized void accept(SourceOrphans accepted, Report to) {
        orphans = accepted;
        report = to;
        orphaned.clear();
    }

    /** For a key that has rows without a parent: whether those are the source's own, which is then reported. */
    public synchronized boolean acceptsOrphans(ForeignKey key, LongSupplier parentRows) {
        return orphaned.contains(key) || (orphans.lacksParents(key, parentRows) && reportOrphans(key));
    }

    /** The same for the children of deleted parents. */
    public synchronized boolean acceptsChildren(ForeignKey key, SourceOrphans.Children children) {
        return orphans.keepsChildren(key, children) && (orphaned.contains(key) || reportOrphans(key));
    }

    private boolean reportOrphans(ForeignKey key) {
        report.line(SourceOrphans.describe(key) + ".");
        return orphaned.add(key);
    }

    /** Rethrows a failure unless the rows caused it. In that case only its statement was undone, not the transaction. */
    public static void requireDataError(Sql.Failed failed) {
        if (!isDataError(failed)) {
            throw failed;
        }
    }

    public static boolean isDataError(Sql.Failed failed) {
        return failed.state().matches("2[23].*")
                || DATA_ERRORS.contains(failed.reason().getErrorCode());
    }

    /** Adds the server's message if the rows caused the failure, and else rethrows it. */
    public void addOrThrow(TableName table, Sql.Failed failed) {
        requireDataError(failed);
        addServerMessage(table, Connections.serverMessage(failed.reason()));
    }

    /** Adds the rows, if any, as a violation. {@code rows} follows FROM, and {@code fields} give the key in it. */
    public boolean find(Reason reason, List<Column> key, List<String> fields, String rows) {
        Optional<Violation> found = search(reason, key, fields, rows);
        found.ifPresent(violation -> merge(reason, violation.rows(), violation.keys()));
        return found.isPresent();
    }

    /** Names the rows of a table that are in the way of a violation. {@code rows} follows FROM, and ends in a condition. */
    public void findBlockers(Reason reason, TargetTable table, String rows, String kept) {
        List<String> fields = table.fields(table.table().key());
        findBlockers(
                reason,
                table.name(),
                onlyKept ->
                        search(reason, table.table().keyColumns(), fields, onlyKept ? rows + " AND " + kept : rows));
    }

    private Optional<Violation> search(Reason reason, List<Column> key, List<String> fields, String rows) {
        Stream<String> texts = IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).type().holds(DataType.Kind.BINARY)
                        ? "CONCAT(CHAR(92 USING ascii), 'x', LOWER(HEX(" + fields.get(i) + ")))"
                        : "CONCAT(" + fields.get(i) + ")");
        List<String> names = key.stream().map(Column::name).toList();
        return query(sql, reason, names, texts, rows);
    }

    /** Like {@link #find}, for rows of a table that are identified by its own key. */
    public void findRows(Reason reason, TargetTable table, String rows) {
        find(reason, table.table().keyColumns(), table.fields(table.table().key()), rows);
    }

    /** Like {@link #find}, for the rows that have the same {@code values} as another. */
    public boolean findDuplicates(
            Reason reason, List<Column> key, List<String> fields, List<String> values, String rows) {
        List<String> aliases =
                IntStream.range(0, key.size()).mapToObj(i -> "k" + i).toList();
        String selected = IntStream.range(0, key.size())
                .mapToObj(i -> fields.get(i) + " AS " + aliases.get(i) + ", ")
                .collect(joining());
        String duplicates =
                "(SELECT %sCOUNT(*) OVER (PARTITION BY %s) AS copies FROM %s WHERE %s) counted WHERE copies > 1"
                        .formatted(selected, String.join(", ", values), rows, RowConditions.noneNull(values));
        return find(reason, key, aliases, duplicates);
    }
}
