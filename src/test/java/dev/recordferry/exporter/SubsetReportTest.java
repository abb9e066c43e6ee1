package dev.recordferry.exporter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SubsetReportTest {
    private static final String PREFIX = "  recordferry.exporters.primary.";
    private static final String SHOP = """
            CREATE TABLE address (id int PRIMARY KEY); CREATE TABLE depot (id int PRIMARY KEY, address int REFERENCES address);
            CREATE TABLE customer (id int PRIMARY KEY, address int REFERENCES address, inviter int REFERENCES customer);
            CREATE TABLE sale (id int PRIMARY KEY, customer int REFERENCES customer);
            INSERT INTO address VALUES (1), (2), (3), (4), (5); INSERT INTO depot VALUES (1, 3), (2, 4), (3, 5);
            INSERT INTO customer VALUES (1, 1, NULL), (2, 1, 1), (3, 2, NULL);
            INSERT INTO sale VALUES (1, 1), (2, 2), (3, 2), (4, 2), (5, 2), (6, 2), (7, 3)""";

    @TempDir
    Path folder;

    @Test
    void checkAndADryRunSayWhatTravelsAndWhy() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run(SHOP);
            sync.exporter("tables.customer.subset", "id = 2").exporter("tables.address.subset", "needed");
            String pulled = "depot is copied whole, and pulls in most of address: 3 rows by depot.address -> address";
            String[] report = {
                "The subset has 11 rows in 3 tables",
                "address 4 of 5 rows: 3 needed by depot.address -> address",
                "customer 2 of 3 rows: 1 chosen by its subset, 1 needed by customer.inviter -> customer",
                "depot copied whole: 3 rows",
                "sale 5 of 7 rows: 5 chosen by sale.customer -> customer",
                pulled
            };

            sync.command("check").succeeded().says(report);
            sync.export().says(pulled);
            sync.export("--dry-run").says(report).says("No changes");

            sync.exporter("subsetMaxRows", 10).command("check").failed(1, "subsetMaxRows", "sale.customer -> customer");
            sync.exporter("tables.customer.subset", "idd = 2");
            sync.command("check").failed(2, "tables.customer.subset is not a condition on the rows of customer");
            sync.command("export").failed(2, "tables.customer.subset is not a condition on the rows of customer");
        }
    }

    @ParameterizedTest
    @EnumSource
    void suggestedReferencesWorkAsTheyArePrinted(Engine engine) {
        try (Sync sync = new Sync(engine, folder)) {
            sync.source.run("""
                    CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE categories (id int PRIMARY KEY);
                    CREATE TABLE blog_posts (id int PRIMARY KEY, author_id int, last_user_id int, category_id int, stripe_id int);
                    CREATE TABLE comments (id int PRIMARY KEY, subject_type varchar(30), subject_id int, category_id int);
                    INSERT INTO users VALUES (1), (2); INSERT INTO categories VALUES (1);
                    INSERT INTO blog_posts VALUES (2, 1, 1, 1, 1), (1, 2, 2, 1, 1);
                    INSERT INTO comments VALUES (1, 'Blog::Post', 2, 70), (2, 'Blog::Post', 1, 71), (3, 'User', 1, 72), (4, 'User', 2, 1), (5, 'Gone', 1, 73)""");
            sync.exporter("tables.users.subset", "id = 1");

            List<String> lines = suggested(sync);

            assertThat(lines)
                    .map(String::toLowerCase)
                    .containsExactly(
                            "tables.blog_posts.references.categories=category_id",
                            "tables.blog_posts.references.users=author_id; last_user_id",
                            "tables.comments.references.blog_posts=subject_id where subject_type = 'blog::post'",
                            "tables.comments.references.users=subject_id where subject_type = 'user'");
            lines.forEach(line -> sync.exporter(line.split("=", 2)[0], line.split("=", 2)[1]));
            assertThat(suggested(sync)).isEmpty();
            sync.ferry();
            assertThat(sync.target.rows("SELECT id FROM comments ORDER BY id")).containsExactly("1", "3");
        }
    }

    private static List<String> suggested(Sync sync) {
        return sync.export("--dry-run")
                .output()
                .lines()
                .filter(line -> line.startsWith(PREFIX))
                .map(line -> line.substring(PREFIX.length()))
                .toList();
    }
}
