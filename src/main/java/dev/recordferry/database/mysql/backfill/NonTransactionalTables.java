package dev.recordferry.database.mysql.backfill;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.backfill.BackfillDialect;
import dev.recordferry.database.backfill.NamedParameterSql;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Finds the tables, such as MyISAM's, that a backfill may write and cannot roll back. */
final class NonTransactionalTables {
    private NonTransactionalTables() {}

    /** See {@link BackfillDialect#checkTransactional}. */
    static boolean check(
            Sql sql, NamedParameterSql select, List<NamedParameterSql> statements, boolean dryRun, boolean allowed) {
        List<String> tables = sql.texts("""
                SELECT CASE WHEN table_schema = DATABASE() THEN table_name ELSE CONCAT(table_schema, '.', table_name) END
                FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine
                WHERE (e.transactions <> 'YES' OR e.engine = 'Aria')
                  AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')""");
        boolean processor = statements.isEmpty();
        String text = (processor ? List.of(select) : statements)
                .stream().map(NamedParameterSql::outline).collect(joining(" "));
        // A dry run must store nothing, so it also considers what processors, triggers, views and routines may write.
        String indirectWriters = """
                SELECT event_object_table FROM information_schema.triggers WHERE trigger_schema = DATABASE()
                UNION SELECT table_name FROM information_schema.views WHERE table_schema = DATABASE()
                UNION SELECT routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()""";
        boolean mayWriteIndirectly = dryRun
                && !tables.isEmpty()
                && (processor || sql.texts(indirectWriters).stream().anyMatch(name -> mentions(text, name)));
        List<String> atRisk = tables.stream()
                .filter(table -> mentions(text, table) || (mayWriteIndirectly && !table.contains(".")))
                .toList();
        sql.rollback();
        if (!atRisk.isEmpty() && (dryRun || !allowed)) {
            String what = "The task may write to " + Wording.list(atRisk) + ", which cannot roll back, so ";
            throw dryRun
                    ? new FerryException(
                            what + "a dry run would change it for good", "Nothing was changed. Try the task on a copy.")
                    : new FerryException(
                            what + "a failed batch would stay half done",
                            "Nothing was changed. Use ALTER TABLE ... ENGINE=InnoDB, or accept that with the database's allowNonTransactional=true.");
        }
        return atRisk.isEmpty();
    }

    private static boolean mentions(String outline, String name) {
        return Pattern.compile("(?<![\\w:])" + Pattern.quote(name.toLowerCase(Locale.ROOT)) + "(?!\\w)")
                .matcher(outline)
                .find();
    }
}
