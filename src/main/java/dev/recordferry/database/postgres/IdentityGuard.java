package dev.recordferry.database.postgres;

import dev.recordferry.database.Sql;
import dev.recordferry.model.Report;
import java.util.List;

/**
 * An event trigger that takes a table out of the publication in the very statement that takes its replica identity
 * away. Without it, a migration that drops a primary key would make updates of that table fail until the next export.
 * Only a superuser may create one.
 */
record IdentityGuard(Sql sql, String publication) {
    /** The condition that the index {@code i} is the replica identity of the table {@code c}. */
    static final String IDENTITY_INDEX =
            "i.indisvalid AND i.indimmediate AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END";

    /** It has a schema of its own, so that no other user can put anything in its place. */
    List<String> definition() {
        return List.of(
                "CREATE SCHEMA " + publication,
                """
                CREATE FUNCTION %1$s.unpublish() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
                DECLARE member regclass;
                BEGIN
                  FOR member IN
                    SELECT c.oid FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid JOIN pg_class c ON c.oid = prrelid
                    WHERE pubname = '%1$s' AND c.relreplident <> 'f' AND NOT EXISTS (
                      SELECT FROM pg_index i WHERE i.indrelid = c.oid AND %2$s)
                  LOOP
                    EXECUTE format('ALTER PUBLICATION %1$s DROP TABLE ONLY %%s', member);
                  END LOOP;
                EXCEPTION WHEN OTHERS THEN
                  RAISE WARNING 'RecordFerry could not update its publication: %%', SQLERRM;
                END $$""".formatted(publication, IDENTITY_INDEX),
                "CREATE EVENT TRIGGER %1$s ON ddl_command_end WHEN TAG IN ('ALTER TABLE', 'DROP INDEX') EXECUTE FUNCTION %1$s.unpublish()"
                        .formatted(publication));
    }

    /** All of it, or where the user may not, none of it. */
    void create() {
        if (!exists()) {
            sql.attemptAlone(String.join("; ", definition()));
        }
    }

    void drop() {
        sql.attemptAlone(
                "DROP EVENT TRIGGER IF EXISTS %1$s; DROP FUNCTION IF EXISTS %1$s.unpublish(); DROP SCHEMA IF EXISTS %1$s"
                        .formatted(publication));
    }

    void check(Report report) {
        if (!exists() && !sql.exists("SELECT FROM pg_roles WHERE rolname = current_user AND rolsuper")) {
            report.line(
                    "Until a superuser runs this, a migration that leaves a published table without a primary key makes its updates fail until the next export:\n  "
                            + String.join(";\n  ", definition()) + ";");
        }
    }

    boolean exists() {
        return sql.exists("SELECT FROM pg_event_trigger WHERE evtname = ?", publication);
    }
}
