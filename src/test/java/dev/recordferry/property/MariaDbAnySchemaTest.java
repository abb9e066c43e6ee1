package dev.recordferry.property;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

class MariaDbAnySchemaTest extends AnySchemaContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Override
    protected Dialect dialect() {
        return new MariaDb();
    }

    private static final class MariaDb implements Dialect {
        /** A cascade would make a duplicate or goes too deep, and a parent cannot be truncated. */
        private static final Set<Integer> REFUSALS = Set.of(1296, 1701, 1761, 1762);

        @Override
        public List<ValueType> types() {
            return List.of(
                    COMMON_TYPES.get(0),
                    ValueType.key(
                                    "varchar(12)",
                                    "",
                                    "a",
                                    "b ",
                                    "\\N",
                                    "NULL",
                                    "it's \"so\"",
                                    "t\tn\nr\r",
                                    "é😀",
                                    "\\",
                                    "f\fv\013")
                            .widensTo("varchar(60)", "${body} and {{name}} stay text"),
                    ValueType.key(
                            "varchar(3) COLLATE utf8mb4_nopad_bin", "", " ", "a", "A", "a ", "b", "B", "é", "e", "0"),
                    ValueType.key("decimal(6,2)", ValueType.digits("-#.50")).widensTo("decimal(12,4)", "12345678.0001"),
                    ValueType.key("varbinary(4)", ValueType.digits("\\\t#")),
                    ValueType.key("date", ValueType.digits("201#-04-00")),
                    ValueType.key("datetime(6)", ValueType.digits("2024-03-31 02:30:00.00000#")),
                    ValueType.plain("float", "0.1", "1234567.8", "3.4e38"),
                    ValueType.plain("time(3)", "-700:15:00.25", "00:00:00"),
                    ValueType.plain("enum('1', '0', 'it''s')", "0", "1", "it's"),
                    ValueType.plain("json", "null", "{\"a\": 1,\n\"a\": 2}"));
        }

        @Override
        public String literal(String value) {
            return Dialect.super.literal(value.replace("\\", "\\\\"));
        }

        @Override
        public List<String> actions() {
            return List.of("NO ACTION", "RESTRICT", "CASCADE", "SET NULL");
        }

        /** On some tables the server refuses RENAME COLUMN for a JSON column, whose check still has the old name. */
        @Override
        public String rename(String old, Shape.Field renamed) {
            return renamed.type.sql().equals("json")
                    ? "CHANGE COLUMN " + old + " " + renamed.definition()
                    : Dialect.super.rename(old, renamed);
        }

        @Override
        public String retype(String column, ValueType type) {
            return "MODIFY " + column + " " + type.sql();
        }

        @Override
        public boolean refusedByData(Sql.Failed failure) {
            return Dialect.super.refusedByData(failure)
                    || REFUSALS.contains(failure.reason().getErrorCode());
        }
    }
}
