package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What masks promise on every engine and capture. */
public abstract class MaskingContract extends MaskPolicyContract {
    private void fillPeople() {
        source.run(
                "CREATE TABLE person (id int PRIMARY KEY, email varchar(60) UNIQUE, note varchar(40)); INSERT INTO person "
                        + values(20, "(%d, 'canary%d@corp.test', 'note %d')"));
    }

    private void fillAccounts() {
        source.run("""
                CREATE TABLE account (handle varchar(60) PRIMARY KEY, plan int);
                CREATE TABLE device (who varchar(30), slot int, PRIMARY KEY (who, slot), FOREIGN KEY (who) REFERENCES account (handle) ON DELETE CASCADE);
                CREATE TABLE login (id int PRIMARY KEY, who varchar(40), slot int, FOREIGN KEY (who, slot) REFERENCES device (who, slot));
                INSERT INTO account\s""" + values(20, "('canary%d@corp.test', %d)")
                + "; INSERT INTO device " + values(10, "('canary%d@corp.test', 1)")
                + "; INSERT INTO login " + values(5, "(%d, 'canary%d@corp.test', 1)"));
    }

    private List<Path> manifests() {
        return sync.files().stream()
                .filter(file -> file.getParent().endsWith("runs"))
                .toList();
    }

    @Test
    void everyRuleIsSpelledAsTheEngineSpellsIt() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, a varchar(30), b char(12), c varchar(3), d varchar(9), e char(20), f varchar(25),
                  g varchar(45), h uuid, i varchar(200), j varchar(20), k varchar(20), l date, m timestamp(3), n smallint,
                  o numeric(5, 2), p double precision, q varchar(9), r numeric(6, 2), s bigint, u timestamp(3), v boolean);
                INSERT INTO t VALUES
                  (1, 'canary@corp.test', 'Canary Bird', 'Can', 'Canary', '+1 867 5309', '1 Canary Wharf', '203.0.113.9',
                   '123e4567-e89b-42d3-a456-426614174000', 'The canary sings', 'canary', 'AB 12-34', '1987-06-05',
                   '1987-06-05 04:03:02.5', 32767, 999.99, 1.5e20, 'canary', 1, -9223372036854775807, '2020-01-01 00:00:00', true),
                  (2, '', '', '', '', '', '', '', NULL, '', '', '', NULL, NULL, 0, 0, 0, '', NULL, NULL, NULL, NULL)""");
        mask(
                "t.a=email",
                "t.b=name",
                "t.c=first_name",
                "t.d=last_name",
                "t.e=phone",
                "t.f=address",
                "t.g=ip",
                "t.h=uuid");
        mask("t.i=text", "t.j=hash", "t.k=digits", "t.l=date", "t.m=date", "t.n=number", "t.o=number", "t.p=number");
        mask("t.q=null", "t.r=value(1.5)", "t.s=hash", "t.u=value(2000-01-31)", "t.v=value(false)");

        ferryMasked();

        for (String column : "a b c d e f g h i j k l m n o p q r s u v".split(" ", -1)) {
            String query = "SELECT " + column + " FROM t WHERE id = 1";
            assertThat(target.value(query)).as(column).isNotEqualTo(source.value(query));
        }
        assertThat(target.value("SELECT a, k, m, q, r FROM t WHERE id = 1"))
                .matches(
                        "[a-z2-7.]+@example\\.(com|net|org)\\|AB \\d\\d-\\d\\d\\|198\\d-\\d\\d-\\d\\d 04:03:02.50*\\|null\\|1.50");
        assertThat(target.value("SELECT a, h, l, r FROM t WHERE id = 2")).isEqualTo("|null|null|null");
        sync.export().says("No changes");
    }

    @Test
    void aKeyTakesItsReferencesAlongAndDeletesFindTheirRows() {
        fillAccounts();
        mask("account.plan=keep", "account.handle=email");
        ferryMasked();
        source.run("DELETE FROM account WHERE plan IN (10, 20); UPDATE account SET plan = 0 WHERE plan = 1");

        ferryMasked();

        assertThat(sync.sent()).hasSize(4);
        assertThat(target.value("SELECT count(*), max(char_length(handle)) FROM account"))
                .matches("18\\|(2[5-9]|30)");
        assertThat(target.rows("SELECT id, plan FROM login JOIN account ON handle = who ORDER BY id"))
                .containsExactly("1|0", "2|2", "3|3", "4|4", "5|5");
    }

    @Test
    void aReferenceTakesItsKeyAlongUnlessItBecomesNull() {
        fillAccounts();
        mask("login.who=hash", "account.handle=keep");
        refused("need one rule", "account.handle=keep", "login.who=hash");

        mask("account.handle", "account.*=keep");
        ferryMasked();
        assertThat(target.value("SELECT count(*) FROM login JOIN account ON handle = who"))
                .isEqualTo("5");

        mask("login.who=null", "account.handle=hash");
        ferryMasked();
        assertThat(target.value("SELECT count(*), count(who) FROM login")).isEqualTo("5|0");
    }

    @Test
    void aChangedRuleSendsItsTableAgainAndRemovesOlderRuns() {
        fillPeople();
        source.run("CREATE TABLE other (id int PRIMARY KEY); INSERT INTO other VALUES (1)");
        sync.ferry();
        target.run("INSERT INTO person VALUES (99, 'own@staging.test', NULL)");
        source.run("DELETE FROM person WHERE id = 1");
        mask("person.note=keep", "person.email=email");

        sync.export().says("person 19 rows, sent in full, 1 deleted", "full run 2", "from before the masks changed");

        assertBucketClean();
        assertThat(manifests()).hasSize(1);
        sync.importRuns().says("19 updated");
        assertThat(target.value("SELECT count(*) FROM person WHERE email LIKE '%@example.%' OR id = 99"))
                .isEqualTo("20");
        List<String> before = target.rows("SELECT email FROM person WHERE id < 99");
        sync.exporter("maskSecret", "another-" + "0123456789abcdef".repeat(2));
        ferryMasked();
        assertThat(manifests()).hasSize(1);
        assertThat(target.rows("SELECT email FROM person")).hasSize(20).doesNotContainAnyElementsOf(before);
    }

    @Test
    void aKeyThatIsMaskedAnewReplacesItsTable() {
        fillAccounts();
        sync.ferry();
        mask("account.plan=keep", "account.handle=email");

        ferryMasked();

        assertClean(target.content().toString(), "the target");
        assertThat(target.value("SELECT count(*) FROM account")).isEqualTo("20");
        assertThat(target.value("SELECT count(*) FROM login JOIN account ON handle = who"))
                .isEqualTo("5");
    }

    @Test
    void newColumnsAndTablesWaitForADecisionEvenAcrossARestart() {
        fillPeople();
        mask("person.note=keep", "person.email=email");
        ferryMasked();
        source.run("""
                ALTER TABLE person ADD backup varchar(60); UPDATE person SET backup = email;
                CREATE TABLE extra (id int PRIMARY KEY, remark varchar(20)); INSERT INTO extra VALUES (1, 'canary')""");

        Result said = refused(LINE + "person.backup=text", LINE + "extra.remark=text");
        sync.command("export", "--restart").failed(2, LINE + "person.backup=");

        assertThat(said.output()).doesNotContain("extra.id");
        paste(said);
        ferryMasked();
        assertThat(manifests()).as("nothing older is outdated").hasSize(2);
    }

    @Test
    void theFirstMaskAsksForEveryColumn() {
        source.run(
                "CREATE TABLE customer (id int PRIMARY KEY, name varchar(40), phone varchar(20) UNIQUE, api_token varchar(40),"
                        + " email_verified boolean, note varchar(9)); CREATE TABLE product (id int PRIMARY KEY, name varchar(9))");
        sync.export();
        mask("customer.note=text");

        Result said =
                refused(LINE + "customer.name=name", LINE + "customer.phone=digits", LINE + "customer.api_token=hash");

        assertThat(said.output()).doesNotContain("email_verified", ".id=", "*").contains(LINE + "product.name=");
        paste(said);
        sync.export();
    }

    @Test
    void aRuleThatIsRemovedStopsTheExportUntilItIsKeep() {
        fillPeople();
        mask("*.email=email", "person.note=text");
        ferryMasked();

        mask("person.note");
        refused("were masked in the last run", LINE + "person.note=text");
        mask("*.email");
        refused(LINE + "person.email=email", LINE + "person.note=text");

        mask("*.email=email", "person.*=keep");
        ferryMasked();
        assertThat(target.value("SELECT note FROM person WHERE id = 1")).isEqualTo("note 1");
    }

    @Test
    void keepingAReferenceDoesNotUnmaskItsKey() {
        fillAccounts();
        mask("account.plan=keep", "account.handle=hash", "login.*=keep");
        ferryMasked();

        mask("account.handle");
        refused(LINE + "account.handle=hash");

        mask("account.handle=keep");
        sync.ferryAndCompare();
    }

    @Test
    void allMistakesAreToldBeforeAnythingIsExported() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, a varchar(20) UNIQUE, b int, c int NOT NULL, d varchar(2), e int, f int)");
        mask(
                "t.a=email",
                "t.b=name",
                "t.c=null",
                "t.d=value(abc)",
                "t.e=emial",
                "t.f/x=hash",
                "t.nope=hash",
                "nope.a=hash");
        sync.exporter("maskSecret", null);

        refused(
                "maskSecret=",
                "t.a cannot take email",
                "could give two rows the same value",
                LINE + "t.a=hash",
                "t.b cannot take name",
                "NOT NULL",
                "t.d cannot take value(abc)",
                "no such rule",
                "a path needs JSON",
                "t.nope matches nothing",
                "no table nope");
        sync.exporter("maskSecret", MARKER).exporter("earliestDate", "2020-01-01");
        refused("too short", "the restored copy that it starts from is not masked");
    }

    @Test
    void aGeneratedColumnIsComputedFromTheMaskedValue() {
        String stored = source.url().startsWith("jdbc:h2") ? "" : " STORED";
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, a varchar(60) DEFAULT 'canary@corp.test' CHECK (a LIKE 'canary%'),"
                        + " loud varchar(60) GENERATED ALWAYS AS (upper(a))" + stored
                        + ", quiet varchar(60) GENERATED ALWAYS AS (lower(a))"
                        + stored + "); INSERT INTO t (id) VALUES (1)");
        mask("t.a=email", "t.quiet=hash", "t.loud=keep");

        ferryMasked();

        assertThat(target.value("SELECT quiet FROM t WHERE loud = upper(a)")).matches("[0-9a-f]{32}");
    }

    @Test
    void aGeneratedColumnPublishesNoLiteralThatItComparesAMaskedColumnWith() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, a varchar(60), b varchar(60), plan varchar(60),
                  one int GENERATED ALWAYS AS (CASE WHEN a = 'canary@corp.test' AND plan = 'pro' THEN 1 ELSE 0 END) %1$s,
                  listed int GENERATED ALWAYS AS (CASE WHEN a IN ('canary2@corp.test', 'canary3@corp.test') THEN 1 ELSE 0 END) %1$s,
                  others int GENERATED ALWAYS AS (CASE WHEN lower(a) <> 'canary@corp.test' THEN 1 ELSE 0 END) %1$s,
                  blanked int GENERATED ALWAYS AS (CASE WHEN b = 'canary' THEN 1 ELSE 0 END) %1$s);
                INSERT INTO t (id, a, b, plan)
                  VALUES (1, 'canary@corp.test', 'canary', 'pro'), (2, 'canary3@corp.test', 'x', 'pro')""".formatted(source.url().startsWith("jdbc:h2") ? "" : "STORED"));
        mask("t.a=email", "t.b=blank", "t.plan=keep");

        ferryMasked();

        String flags = "SELECT concat(one, listed, others, blanked) FROM t WHERE id = ";
        assertThat(target.value(flags + 1)).isEqualTo("1000");
        assertThat(target.value(flags + 2)).isEqualTo("0110");
    }

    @Test
    void aRouteThatSkipsOrRepeatsTheStepFails() {
        fillPeople();
        mask("person.note=keep", "person.email=email");
        String step = "- bean: {ref: \"{{name}}\", method: mask}";

        sync.editRoute("export.yaml", step, "");
        sync.command("export").failed(1, "did not pass the step mask");
        sync.editRoute("export.yaml", step, step + "\n" + " ".repeat(22) + step);
        sync.command("export").failed(1, "twice");

        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void aRowThatAStepDropsIsDeletedByItsMaskedKey() {
        source.run("CREATE TABLE customers (email varchar(40) PRIMARY KEY, kind varchar(9)); INSERT INTO customers "
                + values(3, "('canary%d@corp.test', 'regular')"));
        sync.write("routes/export-filter.yaml", Sync.text(Path.of("examples/yaml-filter/routes/export-filter.yaml")));
        mask("customers.kind=keep", "customers.email=email");
        ferryMasked();
        source.run("UPDATE customers SET kind = 'opted out' WHERE email = 'canary2@corp.test'");

        ferryMasked();

        assertThat(target.rows("SELECT kind FROM customers")).containsExactly("regular", "regular");
    }

    @Test
    void aUsersRuleIsFoundAndACollisionStopsTheExport() throws IOException {
        fillPeople();
        installRule(
                "public String mask(Input in) { return \"user\" + (in.hash() & 3); } public boolean unique(DataType t) { return true; }");
        mask("person.note=keep", "person.email=own");
        assertClean(sync.command("export").failed(1, "person collide in email"));
        assertThat(manifests()).isEmpty();

        mask("person.email=email", "person.note=own");
        ferryMasked();
        assertThat(target.rows("SELECT note FROM person")).allMatch(note -> note.matches("user[0-3]"));
    }

    @Test
    void checkSuggestsAndADryRunPreviews() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, surname varchar(30), reach varchar(40), colour varchar(9)); INSERT INTO t "
                        + values(300, "(%d, 'Canary', 'canary%d@corp.test', 'crimson')"));

        paste(assertClean(sync.command("check", "primary").says(LINE + "t.surname=last_name", LINE + "t.reach=email")));

        sync.command("check", "primary").says("masks surname=last_name, reach=email");
        Result preview = assertClean(sync.export("--dry-run").says("Masked rows of t", "@example."));
        assertThat(preview.output()).doesNotContain("crimson");
        assertThat(sync.files()).isEmpty();
    }
}
