package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.PrintedSql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Drops the NOT VALID check and NOT NULL constraints that the source's old rows violate, and adds them back as they were.
 * The server would refuse such a row, which to it is new.
 */
final class NotValidChecks {
    /** Those that are declared on a table, on its partitions, or on a table that it inherits from. */
    private static final String QUERY = """
            WITH RECURSIVE family (oid) AS (
              SELECT %1$s::oid UNION SELECT inhparent FROM pg_inherits JOIN family ON inhrelid = family.oid)
            SELECT conrelid::regclass::text, conname, pg_get_constraintdef(c.oid), contype = 'n',
                   concat_ws(' AND ', pg_get_partition_constraintdef(conrelid), CASE contype
                     WHEN 'c' THEN 'NOT (' || pg_get_expr(conbin, conrelid) || ')'
                     ELSE (SELECT format('num_nulls(%%I) = 1', attname) FROM pg_attribute WHERE attrelid = conrelid AND attnum = conkey[1]) END),
                   quote_literal(obj_description(c.oid, 'pg_constraint'))
            FROM pg_constraint c
            WHERE contype IN ('c', 'n') AND NOT convalidated AND coninhcount = 0
              AND to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false'
              AND (conrelid = %1$s OR conrelid IN (SELECT relid FROM pg_partition_tree(%1$s::oid))
                   OR conrelid IN (TABLE family) AND NOT connoinherit)""";

    private record Check(
            String table, String name, String definition, boolean notNull, String violated, List<String> restore) {}

    private final TargetTables tables;
    private final List<Check> dropped = new ArrayList<>();

    NotValidChecks(TargetTables tables) {
        this.tables = tables;
    }

    /** Returns whether any was in the way. */
    boolean drop() {
        int before = dropped.size();
        for (StagingTable stage : tables.withUpserts()) {
            for (Check check : read(stage)) {
                if (stage.destination().sameEngine()
                        && (check.notNull() || sourceHas(stage.destination().source(), check) || inherits(stage, check))
                        && stage.exists("SELECT FROM " + stage.mergedUpserts() + " future WHERE " + check.violated())) {
                    stage.run("ALTER TABLE " + check.table() + " DROP CONSTRAINT " + Sql.quote(check.name()));
                    dropped.add(check);
                }
            }
        }
        return dropped.size() > before;
    }

    /** Returns the names of those that it added back. */
    List<String> restore() {
        dropped.forEach(check -> check.restore().forEach(tables.sql()::run));
        return dropped.stream().map(Check::name).toList();
    }

    private List<Check> read(StagingTable stage) {
        return tables.sql()
                .list(QUERY.formatted(tables.relations().get(stage.name()).oid()), row -> {
                    String table = row.getString(1);
                    String name = Sql.quote(row.getString(2));
                    List<String> restore = new ArrayList<>();
                    restore.add("ALTER TABLE " + table + " ADD CONSTRAINT " + name + " "
                            + PrintedSql.stable(row.getString(3)));
                    if (row.getString(6) != null) {
                        restore.add("COMMENT ON CONSTRAINT " + name + " ON " + table + " IS " + row.getString(6));
                    }
                    return new Check(
                            table, row.getString(2), row.getString(3), row.getBoolean(4), row.getString(5), restore);
                });
    }

    /** A table's definition lacks the checks that it inherits, so these are taken to be the source's. */
    private boolean inherits(StagingTable stage, Check check) {
        String above = "SELECT WHERE ?::regclass <> ?::regclass";
        return !stage.destination().source().parents().isEmpty()
                && tables.sql().exists(above, check.table(), Sql.quote(stage.name()));
    }

    private static boolean sourceHas(Table source, Check check) {
        return Stream.concat(
                        source.constraints().stream(),
                        source.partitions().stream().flatMap(partition -> partition.constraints().stream()))
                .filter(own ->
                        own.kind() == Constraint.Kind.CHECK && own.definition().endsWith(" NOT VALID"))
                .anyMatch(own ->
                        own.name().equals(check.name()) || own.definition().equals(check.definition()));
    }
}
