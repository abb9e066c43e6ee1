package dev.recordferry.database.postgres.log;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;

/**
 * Event triggers that drop a table from the publication within the DDL statement after which the server would refuse
 * its updates and deletes, and before a {@code SET UNLOGGED}, which it refuses on a published table. Only a superuser
 * may create them, and without them the exporter publishes no table.
 */
record ReplicaIdentityTrigger(Sql sql, String publication) {
    /** The condition that the index {@code i} is the replica identity of the table {@code c}. */
    static final String IDENTITY_INDEX =
            "i.indisvalid AND i.indimmediate AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END";

    /**
     * The condition that the table {@code c} has a replica identity with which it is safe to publish.
     *
     * <p>Version 18 refuses updates if the identity has a generated column. Older versions follow the same rule here,
     * since pg_upgrade keeps a publication. An index must belong to a constraint, because DROP INDEX CONCURRENTLY takes
     * it out of use before any event trigger could act.
     */
    static final String SAFE_IDENTITY = """
            CASE c.relreplident
                  WHEN 'f' THEN NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped)
                  ELSE EXISTS (
                    SELECT FROM pg_index i JOIN pg_constraint ON conrelid = c.oid AND conindid = i.indexrelid AND contype IN ('p', 'u')
                    WHERE i.indrelid = c.oid AND %s
                      AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (conkey) AND attgenerated <> '')) END""".formatted(IDENTITY_INDEX);

    /**
     * The function's text, which {@link #isCurrent} compares with the installed one. Before a statement runs, only its
     * text says which table it concerns. A table that is dropped needlessly is scanned once and published again.
     */
    private String body() {
        return """
                DECLARE
                  member regclass;
                  words text;
                BEGIN
                  IF TG_EVENT = 'ddl_command_start' THEN
                    GET DIAGNOSTICS words = PG_CONTEXT;
                    words := regexp_replace(lower(concat(' ', current_query(), ' ', words, ' ') COLLATE "C"), '[^a-z0-9_]+', ' ', 'g');
                    IF strpos(words, ' set unlogged ') = 0 THEN
                      RETURN;
                    END IF;
                  ELSIF TG_EVENT = 'sql_drop' THEN
                    IF NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE object_type = 'index' AND NOT is_temporary) THEN
                      RETURN;
                    END IF;
                  END IF;
                  FOR member IN
                    SELECT c.oid FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid JOIN pg_class c ON c.oid = prrelid
                    WHERE pubname = '%1$s' AND CASE
                      WHEN words IS NULL THEN NOT %2$s
                      ELSE pg_has_role(session_user, c.relowner, 'MEMBER')
                        AND strpos(words, regexp_replace(lower(' ' || c.relname || ' '), '[^a-z0-9_]+', ' ', 'g')) > 0 END
                  LOOP
                    EXECUTE format('ALTER PUBLICATION %1$s DROP TABLE ONLY %%s', member);
                  END LOOP;
                EXCEPTION WHEN OTHERS THEN
                  RAISE WARNING 'RecordFerry could not update its publication: %%', SQLERRM;
                END""".formatted(publication, SAFE_IDENTITY);
    }

    /** Replaces any earlier version. The function gets its own new schema, so that no other user can replace it. */
    List<String> definition() {
        List<String> statements = new ArrayList<>(removal());
        statements.add("CREATE SCHEMA " + publication);
        statements.add(
                "CREATE FUNCTION %s.unpublish() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$\n%s $$"
                        .formatted(publication, body()));
        statements.addAll(trigger("", "ddl_command_end WHEN TAG IN ('ALTER TABLE', 'ALTER FOREIGN TABLE')"));
        statements.addAll(trigger("_start", "ddl_command_start WHEN TAG IN ('ALTER TABLE')"));
        // Dropping a type, a collation or an extension can cascade to a key.
        statements.addAll(trigger("_drop", "sql_drop"));
        return statements;
    }

    /** ALWAYS, since migrations often run with session_replication_role=replica. */
    private List<String> trigger(String suffix, String event) {
        return List.of(
                "CREATE EVENT TRIGGER %1$s%2$s ON %3$s EXECUTE FUNCTION %1$s.unpublish()"
                        .formatted(publication, suffix, event),
                "ALTER EVENT TRIGGER " + publication + suffix + " ENABLE ALWAYS");
    }

    /** Dropping the function cascades to its triggers. */
    private List<String> removal() {
        return List.of(
                "DROP FUNCTION IF EXISTS " + publication + ".unpublish() CASCADE",
                "DROP SCHEMA IF EXISTS " + publication);
    }

    /** Creates or updates all of it atomically, if the user may. Returns whether it is now current. */
    boolean install() {
        if (isCurrent()) {
            return true;
        }
        // There is no privilege to check, since hosted servers allow this to some non-superusers. The DO block keeps a
        // refusal out of the server's log.
        sql.tryInAutoCommit("DO $guard$ BEGIN " + String.join("; ", definition())
                + "; EXCEPTION WHEN insufficient_privilege THEN NULL; END $guard$");
        return isCurrent();
    }

    void drop() {
        sql.tryInAutoCommit(String.join("; ", removal()));
    }

    void check(Report report) {
        if (!isCurrent() && !sql.exists("SELECT FROM pg_roles WHERE rolname = current_user AND rolsuper")) {
            report.line(
                    "The event triggers that keep a migration from breaking the updates of a published table are missing or out of date. Until a superuser runs this, the exporter publishes no table, and scans instead:\n  "
                            + String.join(";\n  ", definition()) + ";");
        }
    }

    /** White space is ignored, since an administrator may have pasted the function. */
    private boolean isCurrent() {
        return sql.exists("""
                SELECT FROM pg_event_trigger JOIN pg_proc p ON p.oid = evtfoid
                WHERE starts_with(evtname, ?) AND evtenabled = 'A' AND translate(prosrc, ?, '') = ?
                HAVING count(*) = 3""", publication, " \t\r\n", body().replaceAll("\\s", ""));
    }
}
