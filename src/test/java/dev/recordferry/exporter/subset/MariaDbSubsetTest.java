package dev.recordferry.exporter.subset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MariaDbSubsetTest extends SubsetContract {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @Override
    protected String caseless() {
        return "varchar(20) COLLATE utf8mb4_general_ci";
    }

    @Override
    protected String numbers(int count) {
        return "(SELECT seq AS n FROM seq_1_to_" + count + ") numbers";
    }

    @Override
    protected String createUser() {
        String user = "reader_" + Long.toHexString(System.nanoTime());
        source.run("CREATE USER %s IDENTIFIED BY '%s'".formatted(user, source.password()));
        return user;
    }

    @Override
    protected boolean hidesKeys() {
        return true;
    }

    @Test
    void theParentsCollationDecidesWhatIsEqual() {
        source.run("""
                CREATE TABLE tag (id int, name varchar(9) CHARACTER SET latin1 COLLATE latin1_general_ci NOT NULL, UNIQUE (name));
                CREATE TABLE post (id int PRIMARY KEY, tag varchar(9) COLLATE utf8mb4_bin, KEY (tag));
                INSERT INTO tag VALUES (1, 'Été'), (2, 'Tan'); INSERT INTO post VALUES (1, 'éTÉ  '), (2, 'TAN'), (3, 'Été')""");
        set("post.references.tag", "tag");
        set("tag.subset", "id = 1");

        assertSubset(Map.of("post", List.of(1, 3), "tag", List.of(1)));
    }

    @Test
    void aChainOfReferencesIsFollowedThroughAnotherDatabase() {
        String own = source.value("SELECT DATABASE()");
        String other = own + "_billing";
        source.run("""
                CREATE DATABASE %2$s; CREATE TABLE customer (id int PRIMARY KEY); CREATE TABLE %2$s.brand (id int PRIMARY KEY);
                CREATE TABLE %2$s.account (id int PRIMARY KEY, customer int, FOREIGN KEY (customer) REFERENCES %1$s.customer (id));
                CREATE TABLE %2$s.invoice (id int PRIMARY KEY, account int, FOREIGN KEY (account) REFERENCES %2$s.account (id));
                CREATE TABLE line (id int PRIMARY KEY, invoice int, FOREIGN KEY (invoice) REFERENCES %2$s.invoice (id));
                CREATE TABLE product (id int PRIMARY KEY, brand int, FOREIGN KEY (brand) REFERENCES %2$s.brand (id));
                INSERT INTO customer VALUES (1), (2); INSERT INTO %2$s.account VALUES (1, 2); INSERT INTO %2$s.invoice VALUES (1, 1);
                INSERT INTO line VALUES (1, 1); INSERT INTO product VALUES (1, NULL)""".formatted(own, other));
        String user = createUser();
        source.run("GRANT SELECT ON " + own + ".* TO " + user);
        sync.set("databases.source.user", user).exporter("capture", "scan");
        set("customer.subset", "id = 1");
        try {
            assertThat(sync.export("--dry-run").output())
                    .containsPattern("line +0 of 1 row")
                    .contains("grant the user REFERENCES on " + other + ".brand");

            source.run("GRANT REFERENCES ON " + other + ".* TO " + user);
            sync.ferry();

            assertThat(ids("line")).isEmpty();
            assertThat(ids("product")).containsExactly(1);
        } finally {
            source.run("DROP TABLE line, product; DROP DATABASE " + other);
        }
    }
}
