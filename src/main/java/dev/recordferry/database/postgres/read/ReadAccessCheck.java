package dev.recordferry.database.postgres.read;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.read.SnapshotErrors;
import dev.recordferry.model.TableName;
import java.util.List;

/** Checks that the user can read all rows of each table, since a hidden row would be exported as deleted. */
final class ReadAccessCheck {
    private record Lack(TableName table, String remedy) {}

    private ReadAccessCheck() {}

    static void require(Sql sql, List<Relations.Relation> tables, Connections connections) {
        List<Lack> lacking = sql.list(
                """
                SELECT n.nspname, c.relname, remedy FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (VALUES
                  (NOT has_schema_privilege(n.oid, 'USAGE'), format('GRANT USAGE ON SCHEMA %%I TO %%I;', n.nspname, current_user)),
                  (NOT has_table_privilege(c.oid, 'SELECT'), format('GRANT SELECT ON %%I.%%I TO %%I;', n.nspname, c.relname, current_user)),
                  (row_security_active(c.oid), format('ALTER ROLE %%I BYPASSRLS;  -- row-level security would hide rows', current_user))
                  UNION ALL
                  SELECT pg_is_in_recovery(), format('ALTER TABLE %%s SET LOGGED;  -- a standby lacks unlogged rows: run this on the primary, or export from there', u.oid::regclass)
                  FROM pg_class u WHERE pg_is_in_recovery() AND u.relkind = 'r' AND u.relpersistence = 'u'
                    AND (u.oid = c.oid OR c.oid IN (SELECT relid FROM pg_partition_ancestors(u.oid)))) needs (missing, remedy)
                WHERE c.oid = ANY (%s) AND missing
                ORDER BY 1, 2""".formatted(Relations.oids(tables)),
                row -> new Lack(new TableName(row.getString(1), row.getString(2)), row.getString(3)));
        if (!lacking.isEmpty()) {
            throw SnapshotErrors.notReadable(
                    connections.describe(),
                    lacking.stream().map(Lack::table).distinct().toList(),
                    lacking.stream().map(Lack::remedy).distinct().toList());
        }
    }
}
