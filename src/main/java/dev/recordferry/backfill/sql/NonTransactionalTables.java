package dev.recordferry.backfill.sql;

import static java.util.stream.Collectors.joining;

import dev.recordferry.backfill.RowWork;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Looks for MySQL tables, such as MyISAM's, whose changes no rollback undoes. */
public final class NonTransactionalTables {
    private NonTransactionalTables() {}

    /**
     * Returns whether all that the work is seen to write can be rolled back.
     *
     * @param allowed whether a real run may go on if not
     */
    public static boolean check(
            BackfillConnections session, RowWork work, NamedParameterSql select, boolean dryRun, boolean allowed) {
        if (session.dialect() != Dialect.MYSQL) {
            return true;
        }
        Sql sql = session.reader();
        List<String> tables = sql.texts("""
                SELECT CASE WHEN table_schema = DATABASE() THEN table_name ELSE CONCAT(table_schema, '.', table_name) END
                FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine
                WHERE (e.transactions <> 'YES' OR e.engine = 'Aria')
                  AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')""");
        boolean processor = work.statements().isEmpty();
        String text = (processor ? List.of(select) : work.statements())
                .stream().map(NamedParameterSql::outline).collect(joining(" "));
        // A dry run promises to store nothing, so it also minds what code that it cannot read may reach.
        boolean unseen = dryRun
                && !tables.isEmpty()
                && (processor || sql.texts("""
                SELECT event_object_table FROM information_schema.triggers WHERE trigger_schema = DATABASE()
                UNION SELECT table_name FROM information_schema.views WHERE table_schema = DATABASE()
                UNION SELECT routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()""").stream().anyMatch(name -> names(text, name)));
        List<String> atRisk = tables.stream()
                .filter(table -> names(text, table) || (unseen && !table.contains(".")))
                .toList();
        session.endReading();
        if (!atRisk.isEmpty() && (dryRun || !allowed)) {
            throw new FerryException("The task may write to " + Wording.list(atRisk) + ", which cannot roll back, so "
                    + (dryRun
                            ? "a dry run would change it for good. Nothing was changed. Try the task on a copy."
                            : "a failed batch would stay half done. Nothing was changed. Use ALTER TABLE ... ENGINE=InnoDB,"
                                    + " or accept that with the database's allowNonTransactional=true."));
        }
        return atRisk.isEmpty();
    }

    private static boolean names(String outline, String name) {
        return Pattern.compile("(?<![\\w:])" + Pattern.quote(name.toLowerCase(Locale.ROOT)) + "(?!\\w)")
                .matcher(outline)
                .find();
    }
}
