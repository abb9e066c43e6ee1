package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;

class MariaDbBackfillTest extends BackfillContract {
    @Override
    Engine engine() {
        return Engine.MARIADB;
    }

    @Override
    List<List<String>> values() {
        return List.of(
                List.of("BIGINT UNSIGNED", "18446744073709551615", "0"),
                List.of("INT UNSIGNED", "4294967295", "1"),
                List.of("TINYINT(1)", "2", "-128"),
                List.of("BIT(64)", "18446744073709551615", "1"),
                List.of("BIT(1)", "1", "0"),
                List.of("FLOAT", "1.2345678", "16777215"),
                List.of("DOUBLE", "0.1e0 + 0.2e0", "1e-300"),
                List.of("DECIMAL(40, 20)", "0.00000000000000000001", "-12345678901234567890.5"),
                List.of("DATETIME(6)", "'2026-03-29 02:30:00.123456'", "'1582-10-10 00:00:00'"),
                List.of("TIMESTAMP(3) NULL", "'2026-10-25 00:30:00.001'", "'2026-03-29 02:30:00'"),
                List.of("DATE", "'0001-01-01'", "'9999-12-31'"),
                List.of("TIME(6)", "'-838:59:58.5'", "'100:00:00'"),
                List.of("YEAR", "1901", "2155"),
                List.of("JSON", "'{\"a\": \"\\\\n\"}'", "'null'"),
                List.of("ENUM('2', '1')", "'1'", "'2'"),
                List.of("SET('a', 'b')", "'a,b'", "''"),
                List.of("LONGBLOB", "X'00ff275c'", "''"),
                List.of("BINARY(2)", "X'c328'", "X'0000'"),
                List.of("TEXT CHARACTER SET utf8mb4", "'😀\\\\'''", "''"));
    }

    @Override
    String tricky() {
        return """
                ':a', LEFT('it\\'s :b', 0), LEFT("\\" :c", 0), ' ', # it's :d
                @v:=(SELECT :id AS `:e'`)""";
    }

    @Test
    void refusesWhatCannotRollBack() {
        place.items(2);
        database.run("ALTER TABLE item ENGINE = MyISAM");
        place.task("SELECT id FROM item", Workplace.COUNT_UP);
        String allow = "--set=databases.shop.allowNonTransactional=true";

        place.run().failed(1, "item, which cannot roll back", "allowNonTransactional");
        place.run("--dry-run", allow).failed(1, "a dry run would change it for good");
        place.run(allow).succeeded();

        assertThat(place.counts()).containsExactly("1|2");
    }

    @Test
    void refusesKeysThatOnlyLookSound() {
        database.run(
                "CREATE TABLE k (e ENUM('z', 'a'), t VARCHAR(5), n INT); INSERT INTO k VALUES ('z', 'a', 0), ('a', 'A', 0)");
        place.task("SELECT e, t FROM k", "UPDATE k SET n = 1 WHERE e = :e", "key: e");
        place.run().failed(1, "holds an ENUM");
        place.task("SELECT e, t FROM k", "UPDATE k SET n = 1 WHERE e = :e", "key: t");
        place.run().failed(1, "t is not unique");
    }
}
