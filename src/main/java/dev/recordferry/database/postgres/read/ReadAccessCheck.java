package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import java.util.List;

/** Makes sure that a reader sees all of its tables, since a row that it cannot see would be taken for deleted. */
final class ReadAccessCheck {
    private ReadAccessCheck() {}

    static void require(Sql sql, List<Relations.Relation> tables, Connections connections) {
        List<List<String>> lacking =
                sql.list("""
                SELECT format('%%I.%%I', n.nspname, c.relname), remedy FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (VALUES
                  (NOT has_schema_privilege(n.oid, 'USAGE'), format('GRANT USAGE ON SCHEMA %%I TO %%I;', n.nspname, current_user)),
                  (NOT has_table_privilege(c.oid, 'SELECT'), format('GRANT SELECT ON %%I.%%I TO %%I;', n.nspname, c.relname, current_user)),
                  (row_security_active(c.oid), format('ALTER ROLE %%I BYPASSRLS;  -- row-level security would hide rows', current_user))) needs (missing, remedy)
                WHERE c.oid = ANY (%s) AND missing
                ORDER BY 1""".formatted(Relations.oids(tables)), row -> List.of(row.getString(1), row.getString(2)));
        if (!lacking.isEmpty()) {
            throw new FerryException("The user of " + connections.describe() + " cannot see all of "
                    + Wording.list(lacking.stream()
                            .map(found -> found.get(0))
                            .distinct()
                            .toList())
                    + ". Name what is not wanted in excludedTypes, or have an administrator run:"
                    + lacking.stream()
                            .map(found -> "\n  " + found.get(1))
                            .distinct()
                            .collect(joining()));
        }
    }
}
