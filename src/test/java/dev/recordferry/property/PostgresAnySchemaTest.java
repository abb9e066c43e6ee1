package dev.recordferry.property;

import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.ReplicationRoleGrant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PostgresAnySchemaTest extends AnySchemaContract {
    @Override
    protected Dialect dialect() {
        return new Postgres();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @BulkRows(1)
    void throughBulkLoads(long seed) {
        intoATargetWithItsOwnCopyOfTheSchema(seed);
    }

    /** Every table is large enough for a bulk check of its foreign keys. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @BulkRows(9)
    void throughBulkKeyChecks(long seed) {
        try (ReplicationRoleGrant ignored = new ReplicationRoleGrant(target)) {
            intoATargetWithItsOwnCopyOfTheSchema(seed);
        }
    }

    private static final class Postgres implements Dialect {
        @Override
        public List<ValueType> types() {
            return Stream.concat(
                            COMMON_TYPES.stream(),
                            Stream.of(
                                    ValueType.key("bytea", ValueType.digits("\\x005c0#")),
                                    ValueType.key("char(3)", ValueType.digits("#")),
                                    ValueType.key("int[]", ValueType.digits("{#,NULL}")),
                                    ValueType.plain("numeric", "1.0", "1.00", "NaN", "1e-30"),
                                    ValueType.plain("json", "null", "{\"a\": 1,\n\"a\": 2}", "\"\\u0000\""),
                                    ValueType.plain("interval", "1 day", "24 hours", "-1 mon 1 sec")))
                    .toList();
        }

        @Override
        public List<String> uniqueIndexes(String column, ValueType type) {
            String expression = type.sql().startsWith("varchar") ? "lower(" + column + ")" : "(ARRAY[" + column + "])";
            return List.of(
                    "(" + column + ")",
                    "(" + column + ") WHERE n % 3 > 0",
                    "(" + column + ", (n % 2))",
                    "(" + expression + ") WHERE " + column + " IS NOT NULL");
        }

        @Override
        public List<String> timings() {
            return List.of("", "", "", "", " DEFERRABLE", " DEFERRABLE INITIALLY DEFERRED");
        }

        @Override
        public String truncate(String table) {
            return "TRUNCATE " + table + " CASCADE";
        }
    }
}
