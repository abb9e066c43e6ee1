package dev.recordferry.database.postgres.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations.Relation;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Optional;

/**
 * The triggers with which the server checks foreign keys for each row. {@code session_replication_role = replica} skips
 * them together with all other triggers, so this tells where plain queries can take the place of all that is skipped.
 */
public final class ForeignKeyTriggers {
    /** What fires a trigger. */
    public enum Event {
        /** Checks the table's own foreign keys. */
        INSERT(1 << 2, "conrelid"),
        /** Checks the foreign keys that refer to the table. */
        DELETE(1 << 3, "confrelid");

        private final int tgtypeBit;

        /** The column of {@code pg_constraint} that names the table. */
        private final String tableColumn;

        Event(int tgtypeBit, String tableColumn) {
            this.tgtypeBit = tgtypeBit;
            this.tableColumn = tableColumn;
        }
    }

    /** Read anew, since a partition may have been attached meanwhile. */
    private static final String WITH_PARTITIONS = "(SELECT %1$s::oid UNION SELECT relid FROM pg_partition_tree(%1$s))";

    /** Such as those of cascades, deferrable unique keys and row history. */
    private static final String OTHER_TRIGGERS = """
            SELECT FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
            WHERE tgrelid IN %s AND tgtype & %s <> 0 AND tgenabled <> 'D'
              AND NOT (tgisinternal AND proname IN ('RI_FKey_check_ins', 'RI_FKey_noaction_del', 'RI_FKey_restrict_del'))""";

    /** Their functions could write to other tables, whose triggers would be skipped too. */
    private static final String VOLATILE_CHECKS = """
            SELECT FROM pg_constraint c JOIN pg_depend ON classid = c.tableoid AND objid = c.oid
            JOIN pg_proc p ON refclassid = p.tableoid AND refobjid = p.oid
            WHERE conrelid IN %s AND provolatile = 'v'""";

    /** A query needs privileges that the triggers do not, and its {@code =} and {@code DISTINCT} must compare as they do. */
    private static final String KEYS = """
            SELECT conrelid, conname, %1$s AS declared_on,
                   confmatchtype = 's' AND has_table_privilege(confrelid, 'UPDATE')
                   AND (SELECT bool_and(has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT')
                                        AND NOT row_security_active(oid))
                        FROM pg_class WHERE oid IN (conrelid, confrelid))
                   AND (SELECT bool_and(atttypid = ANY ('{int2,int4,int8,uuid,text,varchar}'::regtype[])
                                        AND attcollation IN (0, 'pg_catalog.default'::regcollation))
                        FROM pg_attribute
                        WHERE attrelid = conrelid AND attnum = ANY (conkey) OR attrelid = confrelid AND attnum = ANY (confkey)
                   ) AS suits_query
            FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND %1$s IN %2$s""";

    private final Sql sql;
    private final Relations relations;
    private final List<ForeignKeyConstraint> enforced;

    public ForeignKeyTriggers(Sql sql, Relations relations) {
        this.sql = sql;
        this.relations = relations;
        this.enforced = ForeignKeyConstraint.all(sql, relations).stream()
                .filter(ForeignKeyConstraint::enforced)
                .toList();
    }

    /** Whether the session has the usual role, and may change it. Before PostgreSQL 15, only a superuser may. */
    public static boolean maySetReplicationRole(Sql sql) {
        String allowed = sql.number("SHOW server_version_num") >= 150_000
                ? "has_parameter_privilege('session_replication_role', 'SET')"
                : "current_setting('is_superuser')::boolean";
        return sql.exists("SELECT WHERE current_setting('session_replication_role') = 'origin' AND " + allowed);
    }

    /**
     * The keys that are checked on this event, if that is all that its triggers do, and a query can check each. Otherwise
     * none: as for a table without foreign keys, there is nothing to replace.
     */
    public List<ForeignKeyConstraint> replaceableByQueries(Relation table, Event event) {
        String tables = WITH_PARTITIONS.formatted(table.oid());
        if (table.partition()
                || !relations.isOrdinary(table)
                || sql.exists(OTHER_TRIGGERS.formatted(tables, event.tgtypeBit))
                || (event == Event.INSERT && sql.exists(VOLATILE_CHECKS.formatted(tables)))) {
            return List.of();
        }
        List<Optional<ForeignKeyConstraint>> keys = sql.list(
                KEYS.formatted(event.tableColumn, tables) + " ORDER BY conrelid, conname",
                row -> row.getBoolean("suits_query") && row.getLong("declared_on") == table.oid()
                        ? find(row.getLong("conrelid"), row.getString("conname"))
                        : Optional.empty());
        boolean replaceable = keys.stream()
                .allMatch(key -> key.isPresent()
                        && (event == Event.INSERT
                                || !cascadesReach(key.get().key().child())));
        return replaceable ? keys.stream().flatMap(Optional::stream).toList() : List.of();
    }

    /** A trigger may refuse a delete because of a child that a later cascade removes. A query would come too late for that. */
    private boolean cascadesReach(TableName table) {
        return enforced.stream()
                .map(ForeignKeyConstraint::key)
                .anyMatch(key -> key.child().equals(table) && key.changesChildren());
    }

    private Optional<ForeignKeyConstraint> find(long child, String name) {
        return enforced.stream()
                .filter(key -> key.on().oid() == child && key.name().equals(name))
                .findFirst();
    }
}
