package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.history.HistoryTriggers;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Disables what could change or discard the imported rows: triggers, rules and forced row security. Each is disabled by
 * name, which a table's owner may do, and restored to its exact mode before the commit. The triggers of row history
 * stay enabled, to record the import like any other writer.
 */
final class TriggerSuspension {
    private final Sql sql;
    private final List<String> undo = new ArrayList<>();
    private final Set<TableName> seen = new HashSet<>();
    private final Set<String> blocking = new TreeSet<>();

    TriggerSuspension(Sql sql) {
        this.sql = sql;
    }

    void bypassRowSecurity(TableName table) {
        if (seen.add(table)) {
            disableEach(rowSecurity("ARRAY[" + Sql.literal(Sql.quote(table)) + "::regclass::oid]"));
        }
    }

    /**
     * Disabling a trigger blocks only writers. Disabling a rule or row security blocks readers too, which is reported.
     */
    void disable(List<Relations.Relation> relations, Report report) {
        String mode = "CASE %s WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END";
        disableEach("""
                SELECT format('ALTER TABLE ONLY %%s DISABLE TRIGGER %%I', tgrelid::regclass, tgname),
                       format('ALTER TABLE ONLY %%s ENABLE %%s TRIGGER %%I', tgrelid::regclass, %2$s, tgname), NULL
                FROM pg_trigger WHERE tgrelid = ANY (%1$s) AND tgenabled <> 'D' AND (NOT tgisinternal OR tgparentid <> 0 AND tgconstraint = 0)
                  AND tgname NOT IN ('%5$s', '%6$s')
                UNION ALL
                SELECT format('ALTER TABLE ONLY %%s DISABLE RULE %%I', ev_class::regclass, rulename),
                       format('ALTER TABLE ONLY %%s ENABLE %%s RULE %%I', ev_class::regclass, %3$s, rulename), 'the rules of ' || ev_class::regclass
                FROM pg_rewrite WHERE ev_class = ANY (%1$s) AND ev_enabled <> 'D'
                UNION ALL
                %4$s""".formatted(
                        Relations.oids(relations),
                        mode.formatted("tgenabled"),
                        mode.formatted("ev_enabled"),
                        rowSecurity(Relations.oids(relations)),
                        HistoryTriggers.ROWS,
                        HistoryTriggers.TRUNCATE));
        if (!blocking.isEmpty()) {
            report.line("Readers wait until the commit, because " + Wording.list(blocking)
                    + " had to be disabled meanwhile.");
        }
    }

    /** No deferred check may still be pending. */
    void restore() {
        if (!undo.isEmpty()) {
            sql.run(String.join(";\n", undo));
        }
        undo.clear();
        seen.clear();
        blocking.clear();
    }

    private static String rowSecurity(String oids) {
        return """
                SELECT format('ALTER TABLE ONLY %%s NO FORCE ROW LEVEL SECURITY', oid::regclass),
                       format('ALTER TABLE ONLY %%s FORCE ROW LEVEL SECURITY', oid::regclass), 'the forced row security of ' || oid::regclass
                FROM pg_class WHERE oid = ANY (%s) AND relforcerowsecurity AND row_security_active(oid)""".formatted(oids);
    }

    private record Switch(String off, String on, @Nullable String blocksReaders) {}

    private void disableEach(String query) {
        List<Switch> switches =
                sql.list(query, row -> new Switch(row.getString(1), row.getString(2), row.getString(3)));
        if (!switches.isEmpty()) {
            sql.run(switches.stream().map(Switch::off).collect(joining(";\n")));
        }
        for (Switch each : switches) {
            undo.add(each.on());
            if (each.blocksReaders() != null) {
                blocking.add(each.blocksReaders());
            }
        }
    }
}
