package dev.recordferry.database.postgres.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations.Relation;
import java.util.List;
import java.util.Optional;

/**
 * The triggers with which the server checks foreign keys for each row. {@code session_replication_role = replica} skips
 * them together with all other triggers, so this tells where a plain query can take the place of all that is skipped.
 *
 * @param known the foreign keys that such a query can be written for
 */
public record ForeignKeyTriggers(Sql sql, Relations relations, List<ForeignKeyConstraint> known) {
    /** What fires a trigger. */
    public enum Event {
        /** Checks the table's own foreign keys. */
        INSERT(1 << 2, "conrelid", "confrelid"),
        /** Checks the foreign keys that refer to the table. */
        DELETE(1 << 3, "confrelid", "conrelid");

        private final int tgtypeBit;
        private final String thisTable;
        private final String otherTable;

        Event(int tgtypeBit, String thisTable, String otherTable) {
            this.tgtypeBit = tgtypeBit;
            this.thisTable = thisTable;
            this.otherTable = otherTable;
        }
    }

    /** Such as those of cascades, deferrable unique keys and row history. */
    private static final String OTHER_TRIGGERS = """
            SELECT FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
            WHERE tgrelid = ANY (%s) AND tgtype & %s <> 0 AND tgenabled <> 'D'
              AND NOT (tgisinternal AND proname IN ('RI_FKey_check_ins', 'RI_FKey_noaction_del', 'RI_FKey_restrict_del'))""";

    /**
     * A query can check a key if the user may read and lock the other table's rows, and if {@code =} and {@code
     * DISTINCT} are sure to compare as the key does.
     */
    private static final String KEYS = """
            SELECT conrelid, conname, %2$s = %4$s AND confmatchtype = 's'
                     AND has_schema_privilege(other.relnamespace, 'USAGE') AND NOT row_security_active(other.oid)
                     AND has_table_privilege(other.oid, 'SELECT') AND has_table_privilege(other.oid, 'UPDATE')
                     AND NOT EXISTS (
                       SELECT FROM pg_attribute
                       WHERE (attrelid = conrelid AND attnum = ANY (conkey) OR attrelid = confrelid AND attnum = ANY (confkey))
                         AND (atttypid <> ALL ('{int2,int4,int8,uuid,text,varchar}'::regtype[])
                              OR attcollation NOT IN (0, 'pg_catalog.default'::regcollation)))
            FROM pg_constraint JOIN pg_class other ON other.oid = %3$s
            WHERE contype = 'f' AND conparentid = 0 AND %2$s = ANY (%1$s)""";

    /** Whether the session has the usual role, and may change it. Before PostgreSQL 15, only a superuser may. */
    public boolean maySkip() {
        String allowed = sql.number("SHOW server_version_num") >= 150_000
                ? "has_parameter_privilege('session_replication_role', 'SET')"
                : "current_setting('is_superuser')::boolean";
        return sql.exists("SELECT WHERE current_setting('session_replication_role') = 'origin' AND " + allowed);
    }

    /** The keys that are checked on this event. None unless that is all its triggers do, and a query can check each. */
    public List<ForeignKeyConstraint> replaceableByQueries(Relation table, Event event) {
        String oids = Relations.oids(relations.withPartitions(List.of(table)));
        if (table.partition()
                || !relations.isOrdinary(table)
                || sql.exists(OTHER_TRIGGERS.formatted(oids, event.tgtypeBit))) {
            return List.of();
        }
        List<Optional<ForeignKeyConstraint>> keys = sql.list(
                KEYS.formatted(oids, event.thisTable, event.otherTable, table.oid()),
                row -> row.getBoolean(3) ? find(row.getLong(1), row.getString(2)) : Optional.empty());
        return keys.stream().allMatch(Optional::isPresent)
                ? keys.stream().flatMap(Optional::stream).toList()
                : List.of();
    }

    private Optional<ForeignKeyConstraint> find(long child, String name) {
        return known.stream()
                .filter(key -> key.on().oid() == child && key.name().equals(name))
                .findFirst();
    }
}
