package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.apply.ViolationCollector;
import dev.recordferry.database.postgres.catalog.KeyMatch;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Partition;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes the constraints and indexes of a table, and of its partitions, follow the source's. */
final class ConstraintDdl {
    /** A constraint and the table or partition that has it. */
    private record Placed(TableName on, Constraint constraint) {
        boolean reference() {
            return constraint.kind() == Constraint.Kind.FOREIGN_KEY;
        }

        /** By definition too, since one whose name was taken has another here. */
        boolean matches(Placed other) {
            return on.equals(other.on)
                    && (constraint.name().equals(other.constraint.name())
                            || (constraint.kind() == other.constraint.kind()
                                    && constraint.definition().equals(other.constraint.definition())));
        }
    }

    private static final String NAME_TAKEN = "42P07";

    private final Sql sql;
    private final Report report;

    ConstraintDdl(Sql sql, Report report) {
        this.sql = sql;
        this.report = report;
    }

    static String add(TableName table, Constraint constraint, boolean named) {
        String name = named ? Sql.quote(constraint.name()) + " " : "";
        if (constraint.index()) {
            return "CREATE " + (constraint.unique() ? "UNIQUE " : "") + "INDEX " + name + "ON " + Sql.quote(table) + " "
                    + constraint.definition();
        }
        return "ALTER TABLE " + Sql.quote(table) + " ADD " + (named ? "CONSTRAINT " + name : "")
                + constraint.definition();
    }

    static boolean notValid(Constraint constraint) {
        return constraint.definition().endsWith(" NOT VALID");
    }

    /** For all tables first, since they hold on to their parents' keys. */
    void dropOutdatedReferences(Table before, Table wanted, Table actual) {
        outdated(before, wanted, actual).filter(Placed::reference).forEach(this::drop);
    }

    /** @param freeUnique is given the columns of a unique one first, since foreign keys may hold on to it */
    void dropOutdated(Table before, Table wanted, Table actual, Consumer<List<String>> freeUnique) {
        outdated(before, wanted, actual).filter(old -> !old.reference()).forEach(old -> {
            if (old.constraint().unique()) {
                freeUnique.accept(old.constraint().columns());
            }
            drop(old);
        });
    }

    private void drop(Placed placed) {
        String name = placed.constraint().name();
        sql.run(
                placed.constraint().index()
                        ? "DROP INDEX " + Sql.quote(new TableName(placed.on().schema(), name))
                        : "ALTER TABLE " + Sql.quote(placed.on()) + " DROP CONSTRAINT " + Sql.quote(name));
    }

    /** Rows that break a key stop the import. A check that masked rows do not meet is left out, like one whose function is missing. */
    void addMissing(Table wanted, Table actual, ViolationCollector blockers) {
        missing(wanted, actual)
                .filter(placed -> !placed.reference())
                .forEach(placed -> tryToAdd(placed).ifPresent(failed -> {
                    Constraint constraint = placed.constraint();
                    if (constraint.unique() && failed.state().startsWith("23")) {
                        String columns = Sql.quote(constraint.columns());
                        blockers.findOrThrow(
                                failed,
                                Violation.Kind.DUPLICATE,
                                wanted.name(),
                                constraint.columns(),
                                constraint.name(),
                                wanted.key(),
                                """
                        SELECT * FROM %1$s WHERE (%2$s) IN (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING count(*) > 1)""".formatted(Sql.quote(placed.on()), columns));
                    } else {
                        cannot(placed, Connections.said(failed.reason()));
                    }
                }));
    }

    /** @param frozen whether a table's indexes can be read without its rows */
    void addMissingReferences(
            Table wanted, Table actual, Relations relations, Predicate<TableName> frozen, ViolationCollector blockers) {
        missing(wanted, actual).filter(Placed::reference).forEach(placed -> {
            Constraint key = placed.constraint();
            Optional<Relations.Relation> parent = relations.find(requireNonNull(key.references()));
            if (parent.isEmpty()) {
                cannot(placed, "the target has no table " + key.references());
                return;
            }
            // The planner has no statistics of a new table, and would hash it where merging two indexes is quicker.
            boolean merge = !key.temporal()
                    && frozen.test(wanted.name())
                    && frozen.test(parent.get().name())
                    && actual.constraints().stream()
                            .anyMatch(index -> index.plain()
                                    && (index.unique() || index.definition().startsWith("USING btree"))
                                    && Collections.indexOfSubList(index.columns(), key.columns()) == 0);
            sql.run("SET LOCAL enable_hashjoin = %1$b; SET LOCAL enable_nestloop = %1$b".formatted(!merge));
            Optional<Sql.Failed> outcome = tryToAdd(placed);
            sql.run("RESET enable_hashjoin; RESET enable_nestloop");
            outcome.ifPresent(failed -> {
                if (failed.state().startsWith("23")) {
                    blockers.findOrThrow(
                            failed,
                            Violation.Kind.MISSING_PARENT,
                            wanted.name(),
                            key.columns(),
                            parent.get().name().toString(),
                            wanted.key(),
                            KeyMatch.of(key)
                                    .orphans(
                                            relations.get(placed.on()).own(),
                                            parent.get().own()));
                } else {
                    cannot(placed, Connections.said(failed.reason()));
                }
            });
        });
    }

    /** An index's name may be held by a table that was renamed at the source and stays here. */
    private Optional<Sql.Failed> tryToAdd(Placed placed) {
        Optional<Sql.Failed> failed = sql.tryStatement(add(placed.on(), placed.constraint(), true));
        return failed.filter(failure -> failure.state().equals(NAME_TAKEN)).isPresent()
                ? sql.tryStatement(add(placed.on(), placed.constraint(), false))
                : failed;
    }

    private void cannot(Placed placed, String why) {
        report.line("Could not create " + placed.constraint().name() + " on " + placed.on() + ": " + why + ".");
    }

    /**
     * Those that the table has from its old definition, and that are not as the new one has them. A check that is NOT
     * VALID goes for a while too, since old rows that break it may be written again.
     */
    private static Stream<Placed> outdated(Table before, Table wanted, Table actual) {
        Set<Placed> stays = placed(wanted).stream()
                .filter(placed -> placed.reference() || !notValid(placed.constraint()))
                .collect(toSet());
        List<Placed> has = new ArrayList<>(placed(actual));
        has.removeAll(stays);
        return placed(before).stream()
                .filter(old -> !stays.contains(old))
                .flatMap(old -> has.stream()
                        .filter(old::matches)
                        .min(Comparator.comparing(found -> !found.constraint()
                                .name()
                                .equals(old.constraint().name())))
                        .filter(has::remove)
                        .stream())
                .toList()
                .stream();
    }

    /** Each that the table has stands for one that is wanted, so that twins are both created. */
    private static Stream<Placed> missing(Table wanted, Table actual) {
        List<Placed> has = new ArrayList<>(placed(actual));
        Set<TableName> there = Stream.concat(
                        Stream.of(actual.name()), actual.partitions().stream().map(Partition::name))
                .collect(toSet());
        List<Placed> missing = new ArrayList<>(placed(wanted));
        missing.removeIf(placed -> !there.contains(placed.on()) || has.remove(placed));
        missing.removeIf(placed -> has.stream()
                .filter(placed::matches)
                .findFirst()
                .map(has::remove)
                .orElse(false));
        return missing.stream();
    }

    private static List<Placed> placed(Table table) {
        return Stream.concat(
                        table.constraints().stream().map(constraint -> new Placed(table.name(), constraint)),
                        table.partitions().stream()
                                .flatMap(part -> part.constraints().stream()
                                        .map(constraint -> new Placed(part.name(), constraint))))
                .toList();
    }
}
