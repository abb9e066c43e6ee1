package dev.recordferry.database.h2.apply;

import dev.recordferry.database.h2.internal.H2Type;
import dev.recordferry.database.jdbc.Sql;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Inserts rows into a work table. */
final class BulkLoader {
    private BulkLoader() {}

    /** @param types those of the first columns; no further column may contain a ROW */
    static void run(Sql sql, String into, List<H2Type> types, Stream<List<Object>> values) {
        List<List<Object>> rows = values.toList();
        if (types.stream().anyMatch(H2Type::containsRow)) {
            rows.forEach(row -> runWithCasts(sql, into, types, row));
        } else if (!rows.isEmpty()) {
            String marks = String.join(", ", Collections.nCopies(rows.get(0).size(), "?"));
            sql.with(connection -> {
                try (PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO " + into + " VALUES (" + marks + ")")) {
                    for (List<Object> row : rows) {
                        for (int i = 0; i < row.size(); i++) {
                            insert.setObject(i + 1, row.get(i));
                        }
                        insert.addBatch();
                    }
                    int[] counts = insert.executeBatch();
                    // The session caches the statement, and would keep the last row with it.
                    insert.clearParameters();
                    return counts;
                }
            });
        }
    }

    /** See {@link H2Type#cast} for why a ROW cannot be bound as one parameter. */
    private static void runWithCasts(Sql sql, String into, List<H2Type> types, List<Object> row) {
        List<Object> parameters = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < row.size(); i++) {
            if (i < types.size()) {
                values.add(types.get(i).cast(row.get(i), parameters));
            } else {
                values.add("?");
                parameters.add(row.get(i));
            }
        }
        sql.run("INSERT INTO " + into + " VALUES (" + values + ")", parameters.toArray());
    }
}
