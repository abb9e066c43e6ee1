package dev.recordferry.database.postgres.ddl;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to drop a foreign key of the target and add it again.
 *
 * @param parts the key itself, and then the constraints that the server derives from it for the partitions on either side
 */
public record ForeignKeyDefinition(List<Part> parts) {
    private static final String QUERY = """
            WITH RECURSIVE family (root, oid) AS (
              SELECT oid, oid FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND (%s)
              UNION ALL
              SELECT root, c.oid FROM pg_constraint c JOIN family ON conparentid = family.oid)
            SELECT root, conrelid, conrelid::regclass::text, confrelid, conindid::regclass::text, conname,
                   pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'),
                   convalidated AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = c.oid AND tgenabled <> 'O')
                     AND NOT EXISTS (SELECT FROM pg_class WHERE oid IN (conrelid, confrelid) AND NOT pg_has_role(relowner, 'USAGE')),
                   NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)
                               AND atttypid <> ALL ('{int2,int4,int8}'::regtype[]))
            FROM family JOIN pg_constraint c USING (oid) ORDER BY root, oid <> root, c.conrelid, c.confrelid""";

    /** The tables have no statistics yet, and reading one in the order of an index would visit pages at random. */
    private static final String HASH_JOIN = "SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off";

    /** Integers are sorted and merged in little over half the time that a large hash table takes. */
    private static final String SORT_AND_MERGE = """
            SET LOCAL enable_nestloop = off; SET LOCAL enable_hashjoin = off;
            SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off; SET LOCAL enable_bitmapscan = off""";

    private static final String ANY_PLAN = """
            RESET enable_nestloop; RESET enable_mergejoin; RESET enable_hashjoin;
            RESET enable_indexscan; RESET enable_indexonlyscan; RESET enable_bitmapscan""";

    /** @param droppable false if it is NOT VALID, since adding it again would check no row */
    record Part(
            long child,
            String childName,
            long parent,
            String index,
            String name,
            String definition,
            @Nullable String comment,
            boolean droppable,
            boolean integers) {
        String alter(String action) {
            return "ALTER TABLE " + childName + " " + action + " CONSTRAINT " + Sql.quote(name);
        }
    }

    /** Those from and to these tables, oldest first. */
    public static List<ForeignKeyDefinition> read(Sql sql, List<Relations.Relation> withPartitions) {
        return read(sql, "conrelid = ANY (%1$s) OR confrelid = ANY (%1$s)".formatted(Relations.oids(withPartitions)));
    }

    private static List<ForeignKeyDefinition> read(Sql sql, String condition, Object... parameters) {
        record Member(long root, Part part) {}
        return sql.list(QUERY.formatted(condition), row -> new Member(row.getLong(1), part(row)), parameters).stream()
                .collect(groupingBy(Member::root, LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(family -> new ForeignKeyDefinition(
                        family.stream().map(Member::part).toList()))
                .toList();
    }

    private static Part part(ResultSet row) throws SQLException {
        return new Part(
                row.getLong(2),
                row.getString(3),
                row.getLong(4),
                row.getString(5),
                row.getString(6),
                row.getString(7),
                row.getString(8),
                row.getBoolean(9),
                row.getBoolean(10));
    }

    /** The OID of the table or partition that has it. */
    public long child() {
        return parts.get(0).child();
    }

    /** The OIDs of both its tables. */
    public LongStream tables() {
        return LongStream.of(child(), parts.get(0).parent());
    }

    public boolean isDroppable() {
        return parts.stream().allMatch(Part::droppable);
    }

    boolean uses(String index) {
        return parts.stream().anyMatch(part -> part.index().equals(index));
    }

    public void drop(Sql sql) {
        sql.run(parts.get(0).alter("DROP"));
    }

    /** Checks all rows in one query, which reads both tables sequentially. */
    public void add(Sql sql) {
        Part key = parts.get(0);
        sql.run(key.integers() ? SORT_AND_MERGE : HASH_JOIN);
        sql.run(key.alter("ADD") + " " + key.definition());
        sql.run(ANY_PLAN);
        if (parts.size() > 1) {
            read(sql, "conrelid = ?::oid AND conname = ?", key.child(), key.name())
                    .forEach(added -> restoreNames(sql, added.parts()));
        }
        for (Part part : parts) {
            if (part.comment() != null) {
                sql.run("COMMENT ON CONSTRAINT " + Sql.quote(part.name()) + " ON " + part.childName() + " IS "
                        + Sql.literal(part.comment()));
            }
        }
    }

    /** The server numbers the derived constraints anew, so one may have the name that another is to get. */
    private void restoreNames(Sql sql, List<Part> added) {
        List<Integer> renamed = IntStream.range(0, Math.min(parts.size(), added.size()))
                .filter(i -> !parts.get(i).name().equals(added.get(i).name()))
                .boxed()
                .toList();
        renamed.forEach(i -> sql.run(added.get(i).alter("RENAME") + " TO recordferry_renamed_" + i));
        renamed.forEach(i -> sql.run("ALTER TABLE " + parts.get(i).childName()
                + " RENAME CONSTRAINT recordferry_renamed_" + i + " TO "
                + Sql.quote(parts.get(i).name())));
    }
}
