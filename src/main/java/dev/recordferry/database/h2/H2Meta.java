package dev.recordferry.database.h2;

import dev.recordferry.database.Sql;
import java.util.List;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;

/**
 * Queries of INFORMATION_SCHEMA. H2 fills its views without a lock and trips over any table that another connection is
 * just dropping, such as another importer's scratch table, so they are tried again.
 */
final class H2Meta {
    private static final int TRIES = 100;

    private H2Meta() {}

    static <T> List<T> list(Sql sql, String query, Sql.RowMapper<T> mapper, Object... parameters) {
        for (int tried = 1; ; tried++) {
            try {
                return sql.list(query, mapper, parameters);
            } catch (Sql.Failed e) {
                if (tried == TRIES || !raced(e)) {
                    throw e;
                }
            }
        }
    }

    static List<String> texts(Sql sql, String query, Object... parameters) {
        return list(sql, query, row -> row.getString(1), parameters);
    }

    static boolean exists(Sql sql, String query, Object... parameters) {
        return !texts(sql, query, parameters).isEmpty();
    }

    /** Whether H2 met an object that was half made or half dropped. A server passes on no more than the exception's name. */
    static boolean raced(Sql.Failed failure) {
        return failure.reason().getErrorCode() == ErrorCode.GENERAL_ERROR_1
                && Stream.of("NullPointerException", "ConcurrentModificationException")
                        .anyMatch(H2Connections.reason(failure.reason())::contains);
    }
}
