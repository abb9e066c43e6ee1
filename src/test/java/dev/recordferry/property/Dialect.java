package dev.recordferry.property;

import dev.recordferry.database.jdbc.Sql;
import java.util.List;

/** What the generated SQL needs to know of an engine. The defaults are standard SQL. */
interface Dialect {
    /** Types that PostgreSQL and H2 both have. */
    List<ValueType> COMMON_TYPES = List.of(
            ValueType.key("int", "0", "1", "2", "3", "4", "5", "6", "-1", "2147483647", "-2147483648")
                    .widensTo("bigint", "9007199254740993"),
            ValueType.key(
                            "varchar(12)",
                            "",
                            " ",
                            "a",
                            "A",
                            "a ",
                            "\\N",
                            "NULL",
                            "it's \"so\"",
                            "t\tn\nr\r",
                            "é😀",
                            "\\")
                    .widensTo("varchar(60)", "${body} and {{name}} stay text"),
            ValueType.key("decimal(6,2)", ValueType.digits("-#.50")).widensTo("decimal(12,4)", "12345678.0001"),
            ValueType.key("uuid", ValueType.digits("#0000000-0000-4000-8000-00000000000f")),
            ValueType.key("date", ValueType.digits("1582-10-1#")),
            ValueType.key("timestamp(6)", ValueType.digits("2024-03-31 02:30:00.00000#")),
            ValueType.plain("boolean", "true", "false"),
            ValueType.plain("double precision", "0.1", "1e-300", "1.7976931348623157e308", "NaN", "-Infinity"),
            ValueType.plain("timestamp with time zone", "2024-10-27 02:30:00+02:00", "1900-01-01 00:00:00.5-09:30"));

    default List<ValueType> types() {
        return COMMON_TYPES;
    }

    default String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    default String literal(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    /** What may follow ON DELETE and ON UPDATE. */
    default List<String> actions() {
        return List.of("NO ACTION", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT");
    }

    /** What may follow the table's name in CREATE UNIQUE INDEX, for a quoted column. Every table has {@code n}. */
    default List<String> uniqueIndexes(String column, ValueType type) {
        return List.of("(" + column + ")", "(" + column + " DESC)");
    }

    /** What may end a unique or foreign key's definition. */
    default List<String> timings() {
        return List.of("");
    }

    default String retype(String column, ValueType type) {
        return "ALTER COLUMN " + column + " SET DATA TYPE " + type.sql();
    }

    default String truncate(String table) {
        return "TRUNCATE TABLE " + table;
    }

    /** Whether a statement failed for the rows or constraints it met, rather than for a mistake in the generator. */
    default boolean refusedByData(Sql.Failed failure) {
        return failure.state().startsWith("23");
    }

    default String rename(String old, Shape.Field renamed) {
        return "RENAME COLUMN " + old + " TO " + renamed.name;
    }
}
