package dev.recordferry.database.postgres.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.TableName;
import java.util.regex.Pattern;

/**
 * An index or a key of a shadow table, which is built while other connections build others. One that fails here is
 * retried with the other constraints, which reports why.
 */
record ShadowIndex(TableName table, Constraint constraint, long rows) {
    /** A key with no clause but its list of columns. */
    private static final Pattern KEY_ON_COLUMNS = Pattern.compile("(PRIMARY KEY|UNIQUE) \\([^()]+\\)");

    /**
     * Runs that fit into the processor's cache sort in two thirds of the time. Memory that grows with the root of the
     * rows still merges them all in one pass.
     */
    private static final String SMALL_SERIAL_SORT = """
            SET max_parallel_maintenance_workers = 0;
            SELECT set_config(name, least(reset_val::bigint, greatest(4096, 4 * sqrt(%s)::bigint))::text, false)
            FROM pg_settings WHERE name = 'maintenance_work_mem'""";

    /** False if its statement locks the table against other index builds. */
    boolean sharesTable() {
        return constraint.index() || isPlainKey();
    }

    /** Whether it is a key that is nothing but a unique B-tree on its columns. */
    private boolean isPlainKey() {
        return KEY_ON_COLUMNS.matcher(constraint.definition()).matches() && !constraint.withoutOverlaps();
    }

    /**
     * Returns whether it is an index that {@link #addKey} must yet make a constraint of.
     *
     * @param oneCore whether the other builds keep the server busy, so that parallel workers would only add work
     */
    boolean build(Sql sql, boolean oneCore) {
        boolean isKey = isPlainKey();
        if (oneCore && (isKey || constraint.definition().startsWith("USING btree"))) {
            sql.run(SMALL_SERIAL_SORT.formatted(rows));
        }
        String create = isKey
                ? "CREATE UNIQUE INDEX %s ON %s (%s)"
                        .formatted(Sql.quote(constraint.name()), Sql.quote(table), Sql.quote(constraint.columns()))
                : ConstraintDdl.add(table, constraint, true);
        boolean built = sql.tryInAutoCommit(create).isEmpty();
        sql.run("RESET max_parallel_maintenance_workers; RESET maintenance_work_mem");
        return built && isKey;
    }

    void addKey(Sql sql) {
        String kind = constraint.kind() == Constraint.Kind.PRIMARY_KEY ? "PRIMARY KEY" : "UNIQUE";
        String add =
                "ALTER TABLE %s ADD %s USING INDEX %s".formatted(Sql.quote(table), kind, Sql.quote(constraint.name()));
        if (sql.tryInAutoCommit(add).isPresent()) {
            sql.run("DROP INDEX " + Sql.quote(new TableName(table.schema(), constraint.name())));
        }
    }
}
