package dev.recordferry.database.postgres.catalog;

import dev.recordferry.database.Sequences;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Sequence;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** The sequences of a database. */
public record PostgresSequences(Sql sql) implements Sequences {
    private static final int BATCH_SIZE = 200;

    /** All but those of extensions and RecordFerry, and those that only other tables than these use or own. */
    public List<Sequence> usedBy(List<Relations.Relation> tables) {
        return read("""
                n.nspname !~ '^_timescaledb_' AND c.relname !~ '^recordferry_' AND c.oid NOT IN (
                  SELECT sequence FROM (
                    SELECT refobjid, adrelid FROM pg_depend JOIN pg_attrdef d ON d.oid = objid
                    WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass AND refobjid <> adrelid
                      AND (SELECT relkind FROM pg_class WHERE oid = adrelid) <> 'v'
                    UNION ALL
                    SELECT objid, refobjid FROM pg_depend
                    WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i', 'e')) users (sequence, user_table)
                  GROUP BY sequence HAVING NOT bool_or(coalesce(pg_partition_root(user_table), user_table) IN (SELECT unnest(%s))))""".formatted(Relations.oids(tables)));
    }

    @Override
    public List<Sequence> all() {
        return read("pg_has_role(c.relowner, 'USAGE')");
    }

    @Override
    public OptionalLong maxOrMin(TableName table, String column, long from, long to, boolean greatest) {
        String query =
                "SELECT v FROM (SELECT %s(%s) FROM %s WHERE %2$s BETWEEN %s AND %s) found (v) WHERE v IS NOT NULL"
                        .formatted(greatest ? "max" : "min", Sql.quote(column), Sql.quote(table), from, to);
        return ForcedRowSecurity.reading(
                sql,
                table,
                () -> sql.about(table)
                        .first(query, row -> OptionalLong.of(row.getLong(1)))
                        .orElse(OptionalLong.empty()));
    }

    /** Unlike setval, this is undone if the transaction is. */
    @Override
    public void restart(Sequence sequence, long next) {
        sql.about("the sequence " + sequence.name())
                .run("ALTER SEQUENCE " + Sql.quote(sequence.name()) + " RESTART WITH " + next);
    }

    /** What follows CREATE or ALTER. */
    public static String definition(Sequence of) {
        return "SEQUENCE " + Sql.quote(of.name()) + " AS " + of.type() + " " + options(of);
    }

    /** What follows a sequence's name and type in its definition. */
    public static String options(Sequence sequence) {
        return "INCREMENT " + sequence.increment() + " MINVALUE " + sequence.min() + " MAXVALUE " + sequence.max()
                + " START " + sequence.start() + (sequence.cycles() ? " CYCLE" : " NO CYCLE");
    }

    private List<Sequence> read(String condition) {
        String query = """
                SELECT n.nspname, c.relname, s.seqtypid::regtype::text, s.seqstart, s.seqincrement, s.seqmin, s.seqmax, s.seqcycle,
                       EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('a', 'i')),
                       has_schema_privilege(n.oid, 'USAGE') AND has_sequence_privilege(s.seqrelid, 'SELECT') AND (c.relpersistence = 'p' OR NOT pg_is_in_recovery())
                FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relpersistence <> 't' AND %s
                ORDER BY 1, 2""".formatted(condition);
        List<Sequence> sequences = new ArrayList<>();
        List<String> valueQueries = new ArrayList<>();
        sql.forEach(query, row -> {
            Sequence sequence = sequence(row);
            if (row.getBoolean(10)) {
                valueQueries.add(
                        "SELECT " + sequences.size() + ", last_value, is_called FROM " + Sql.quote(sequence.name()));
            }
            sequences.add(sequence);
        });
        for (int from = 0; from < valueQueries.size(); from += BATCH_SIZE) {
            List<String> batch = valueQueries.subList(from, Math.min(valueQueries.size(), from + BATCH_SIZE));
            sql.forEach(String.join(" UNION ALL ", batch), row -> {
                int index = row.getInt(1);
                sequences.set(index, withValue(sequences.get(index), row.getLong(2), row.getBoolean(3)));
            });
        }
        return sequences;
    }

    private static Sequence sequence(ResultSet row) throws SQLException {
        return new Sequence(
                Relations.name(row, 1),
                row.getString(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                row.getBoolean(8),
                row.getBoolean(9),
                null);
    }

    /** A sequence that was restarted has not returned its value yet. */
    private static Sequence withValue(Sequence of, long value, boolean isCalled) {
        if (!isCalled && value == of.start()) {
            return of;
        }
        long last = isCalled ? value : value - of.increment();
        return new Sequence(
                of.name(), of.type(), of.start(), of.increment(), of.min(), of.max(), of.cycles(), of.owned(), last);
    }
}
