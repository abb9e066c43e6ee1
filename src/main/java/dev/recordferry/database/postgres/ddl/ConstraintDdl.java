package dev.recordferry.database.postgres.ddl;

import static java.util.function.Predicate.not;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeys;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.catalog.PrintedSql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.schema.SchemaDiff;
import dev.recordferry.database.schema.SchemaDiff.TableConstraint;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Adds and drops the constraints and indexes of a table and of its partitions. */
record ConstraintDdl(Sql sql, Report report) {
    private static final String DUPLICATE_TABLE = "42P07";

    static String add(TableName table, Constraint constraint, boolean named) {
        String name = named ? Sql.quote(constraint.name()) + " " : "";
        String definition = PrintedSql.stable(constraint.definition());
        if (constraint.index()) {
            return "CREATE " + (constraint.unique() ? "UNIQUE " : "") + "INDEX " + name + "ON " + Sql.quote(table) + " "
                    + definition;
        }
        return "ALTER TABLE " + Sql.quote(table) + " ADD " + (named ? "CONSTRAINT " + name : "") + definition;
    }

    static boolean notValid(Constraint constraint) {
        return constraint.definition().endsWith(" NOT VALID");
    }

    /** A NOT VALID check is dropped too until the rows are in, since old rows that violate it may be written again. */
    static List<TableConstraint> toDrop(SchemaDiff diff) {
        Table source =
                diff.source().filterConstraints(each -> each.kind() == Constraint.Kind.FOREIGN_KEY || !notValid(each));
        SchemaDiff without = new SchemaDiff(diff.applied(), source, diff.target(), TableAlteration.MATCHING);
        return Stream.concat(without.droppedConstraints().stream(), outdatedStandIns(diff))
                .toList();
    }

    /** The partitions' keys that {@link NotValidKeys} made in place of one that the source has dropped or changed. */
    private static Stream<TableConstraint> outdatedStandIns(SchemaDiff diff) {
        return diff.applied().constraints().stream()
                .filter(old -> old.kind() == Constraint.Kind.FOREIGN_KEY
                        && !diff.source().constraints().contains(old))
                .flatMap(old -> diff.target().partitions().stream()
                        .flatMap(partition -> partition.constraints().stream()
                                .filter(own -> own.name().equals(old.name()) && notValid(own))
                                .map(own -> new TableConstraint(partition.name(), own))));
    }

    void drop(TableConstraint old) {
        String name = old.constraint().name();
        String statement = old.constraint().index()
                ? "DROP INDEX " + Sql.quote(new TableName(old.table().schema(), name))
                : "ALTER TABLE " + Sql.quote(old.table()) + " DROP CONSTRAINT " + Sql.quote(name);
        sql.about(old.table()).run(statement);
    }

    /**
     * Adds all but foreign keys. Duplicates in a key stop the import. A check that masked rows violate is left out, as is
     * one whose function is missing.
     */
    void addMissing(SchemaDiff diff, PostgresViolations violations) {
        Table source = diff.source();
        diff.addedConstraints().stream()
                .filter(not(TableConstraint::foreignKey))
                .forEach(added -> tryToAdd(added).ifPresent(failed -> {
                    Constraint constraint = added.constraint();
                    if (constraint.unique() && failed.state().startsWith("23")) {
                        List<String> columns = constraint.columns();
                        Reason reason = new Reason(Kind.DUPLICATE, source.name(), columns, constraint.name());
                        String duplicates = PostgresViolations.duplicates(Sql.quote(added.table()), columns);
                        violations.findOrThrow(failed, reason, source.key(), duplicates);
                    } else {
                        reportLeftOut(added, Connections.serverMessage(failed.reason()));
                    }
                }));
    }

    /** @param frozen whether a table allows index-only scans, because it was loaded with COPY FREEZE */
    void addMissingForeignKeys(
            SchemaDiff diff,
            Relations relations,
            Predicate<TableName> frozen,
            SourceOrphans accepted,
            PostgresViolations violations) {
        diff.addedConstraints().stream().filter(TableConstraint::foreignKey).forEach(added -> {
            ForeignKey key = ForeignKey.of(diff.source().name(), added.constraint());
            Optional<Relations.Relation> parent = relations.find(key.parent());
            if (parent.isEmpty()) {
                reportLeftOut(added, "the target has no table " + key.parent());
                return;
            }
            boolean merge = frozen.test(key.child()) && frozen.test(key.parent()) && hasIndexFor(diff.target(), key);
            checkForeignKey(sql, merge, () -> tryToAdd(added)).ifPresent(failed -> {
                if (failed.state().startsWith("23")) {
                    Constraint wanted = added.constraint();
                    if (new NotValidKeys(sql, accepted, report)
                            .add(added.table(), wanted.name(), wanted.definition(), key)) {
                        return;
                    }
                    String orphans = ForeignKeys.orphans(key, relations.get(added.table()), parent.get());
                    violations.findOrThrow(
                            failed, Reason.missingParent(key), diff.source().key(), orphans);
                } else {
                    reportLeftOut(added, Connections.serverMessage(failed.reason()));
                }
            });
        });
    }

    /**
     * Runs a statement that checks a foreign key, with a merge join or with the planner's choice. The settings are not
     * LOCAL, since those would have no effect in auto-commit mode. In a transaction, a rollback undoes them too.
     */
    static Optional<Sql.Failed> checkForeignKey(Sql sql, boolean merge, Supplier<Optional<Sql.Failed>> statement) {
        sql.run("SET enable_hashjoin = %1$b; SET enable_nestloop = %1$b".formatted(!merge));
        Optional<Sql.Failed> failed = statement.get();
        sql.run("RESET enable_hashjoin; RESET enable_nestloop");
        return failed;
    }

    /**
     * Whether a foreign key can be checked by merging an index of the child with the parent's. Between frozen tables that
     * is quicker than the hash join that the planner, which has no statistics for them, would choose.
     */
    static boolean hasIndexFor(Table child, ForeignKey key) {
        return !key.temporal()
                && child.constraints().stream()
                        .anyMatch(index -> index.plain()
                                && (index.unique() || index.definition().startsWith("USING btree"))
                                && Collections.indexOfSubList(index.columns(), key.columns()) == 0);
    }

    /** An index's name may still be taken by the old copy of a table that was renamed at the source. */
    private Optional<Sql.Failed> tryToAdd(TableConstraint added) {
        Sql onTable = sql.about(added.table());
        Optional<Sql.Failed> failed = onTable.tryStatement(add(added.table(), added.constraint(), true));
        return failed.filter(failure -> failure.state().equals(DUPLICATE_TABLE)).isPresent()
                ? onTable.tryStatement(add(added.table(), added.constraint(), false))
                : failed;
    }

    private void reportLeftOut(TableConstraint added, String reason) {
        report.line("Could not create " + added.constraint().name() + " on " + added.table() + ": " + reason + ".");
    }
}
