package dev.recordferry.exporter.subset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresSubsetTest extends SubsetContract {
    /** It reads the log, and the other engines' tests scan. */
    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }

    @Override
    protected String caseless() {
        source.run("CREATE EXTENSION IF NOT EXISTS citext");
        return "citext";
    }

    @Override
    protected String numbers(int count) {
        return "generate_series(1, " + count + ") n";
    }

    @Override
    protected void analyze(String tables) {
        source.run("ANALYZE " + tables);
    }

    @Test
    void partitionsBelongToTheirTableAndHeirsDoNot() {
        source.run("""
                CREATE TABLE customer (id int PRIMARY KEY) PARTITION BY HASH (id);
                CREATE TABLE even PARTITION OF customer FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE odd PARTITION OF customer FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                CREATE TABLE payment (id int, customer int) PARTITION BY RANGE (id);
                CREATE TABLE early PARTITION OF payment FOR VALUES FROM (0) TO (10); CREATE TABLE late PARTITION OF payment DEFAULT;
                ALTER TABLE early ADD FOREIGN KEY (customer) REFERENCES customer;
                CREATE TABLE firm (id int PRIMARY KEY); INSERT INTO firm VALUES (1); ALTER TABLE late ADD FOREIGN KEY (customer) REFERENCES firm;
                CREATE INDEX ON early (customer); CREATE INDEX ON late (customer);
                CREATE TABLE note (id int PRIMARY KEY, customer int REFERENCES customer);
                CREATE TABLE memo (FOREIGN KEY (customer) REFERENCES customer) INHERITS (note);
                INSERT INTO customer VALUES (1), (2), (3); INSERT INTO payment VALUES (1, 1), (2, 2), (11, 1);
                INSERT INTO note VALUES (1, 1), (2, 2); INSERT INTO memo VALUES (1, 3), (2, 1)""");
        set("customer.subset", "id = 1");

        assertSubset(Map.of("customer", List.of(1), "payment", List.of(1), "note", List.of(1), "memo", List.of(2)));
    }

    @Test
    void theParentsTypeAndCollationDecideWhatIsEqual() {
        source.run("""
                CREATE EXTENSION citext; CREATE DOMAIN address AS citext CHECK (VALUE LIKE '%@%');
                CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                CREATE TABLE account (id int, email address PRIMARY KEY); CREATE TABLE tag (id int, name text COLLATE blind PRIMARY KEY);
                CREATE TABLE size (id int, size numeric PRIMARY KEY); CREATE TABLE token (id int, token uuid PRIMARY KEY);
                CREATE TABLE use (id int PRIMARY KEY, email text, tag varchar(9) COLLATE "C", size int REFERENCES size, token text);
                INSERT INTO account VALUES (1, 'Ann@x'), (2, 'Bo@x'); INSERT INTO tag VALUES (1, 'Red'), (2, 'Tan'); INSERT INTO size VALUES (1, 2.00), (2, 3.0);
                INSERT INTO token VALUES (1, md5('1')::uuid), (2, md5('2')::uuid);
                INSERT INTO use VALUES (1, 'ANN@x', 'none', NULL, 'none'), (2, 'none', 'RED', NULL, NULL), (3, NULL, NULL, 2, NULL),
                  (4, NULL, NULL, NULL, upper(md5('1'))), (5, 'bo@x', 'tan', 3, md5('2')::uuid)""");
        List<String> parents = List.of("account", "tag", "size", "token");
        set("use.references.account", "email");
        set("use.references.tag", "tag");
        set("use.references.token", "token");

        parents.forEach(parent -> set(parent + ".subset", "id = 1"));
        assertSubset(Map.of("use", List.of(1, 2, 3, 4)));

        set("use.subset", "id = 5");
        parents.forEach(parent -> set(parent + ".subset", "needed"));
        assertSubset(Map.of("account", List.of(2), "tag", List.of(2), "size", List.of(2), "token", List.of(2)));
    }

    @Test
    void aKeyThatIsInheritedFromAnExcludedTableStillChoosesRows() {
        source.run("""
                CREATE TABLE customer (id int PRIMARY KEY); CREATE TABLE note (id int, customer int REFERENCES customer);
                CREATE TABLE memo () INHERITS (note); CREATE TABLE reminder (PRIMARY KEY (id)) INHERITS (memo);
                CREATE TABLE alarm (id int PRIMARY KEY, reminder int REFERENCES reminder);
                INSERT INTO customer VALUES (1), (2); INSERT INTO reminder VALUES (1, 2), (2, 1); INSERT INTO alarm VALUES (1, 1), (2, 2)""");
        set("customer.subset", "id = 1");

        sync.exporter("includedTypes", "customer, reminder, alarm").ferry();

        assertThat(ids("reminder")).containsExactly(2);
        assertThat(ids("alarm")).containsExactly(2);
    }
}
