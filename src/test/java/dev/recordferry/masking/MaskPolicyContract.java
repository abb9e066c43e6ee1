package dev.recordferry.masking;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What needs a line, what is withheld without one, and how row groups hold, on every engine and capture. */
abstract class MaskPolicyContract extends MaskedSyncTest {
    @Test
    void onlyBooleansAndIntegerKeysNeedNoLine() {
        source.run("""
                CREATE TABLE a (id int PRIMARY KEY, boss int, flag boolean, badge int NOT NULL UNIQUE, FOREIGN KEY (boss) REFERENCES a (id));
                CREATE TABLE b (ssn int PRIMARY KEY); CREATE TABLE c (n int, code varchar(9));
                CREATE TABLE tag (code varchar(9) PRIMARY KEY); ALTER TABLE c ADD FOREIGN KEY (code) REFERENCES tag (code)""");
        sync.exporter("tables.c.key", "n");
        mask();

        assertThat(refused("a.badge=", "b.ssn=", "c.n=", "tag.code=", "--write-masks")
                        .output())
                .doesNotContain("a.id=", "a.boss=", "a.flag=", "c.code=");

        mask("a.badge=keep", "b.ssn=hash", "c.n=keep", "tag.code=keep");
        ferryMasked();
    }

    @Test
    void aMaskedIntegerKeyStaysClosedWhenItsLineOrNameGoes() {
        source.run("CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1)");
        mask("a.id=hash");
        ferryMasked();

        mask("a.id");
        refused(LINE + "a.id=hash");
        source.run("ALTER TABLE a RENAME COLUMN id TO nr");
        refused(LINE + "a.nr=");
        source.run("ALTER TABLE a RENAME TO b");
        refused(LINE + "b.nr=");
    }

    @Test
    void aLineMayWaitForItsColumnUnlessItMayBeMisspelt() {
        source.run("CREATE TABLE person (id int PRIMARY KEY, email varchar(40))");
        mask("person.email=email", "person.later=text", "future.id=hash");
        sync.export().says("person.later matches nothing", "no table future");

        mask("person.idd=hash");
        refused("person.idd matches nothing", "person.id would");
        mask("person.idd", "person.later", "person.email", "person.*=keep", "person.mail_address=email");
        refused("person.mail_address matches nothing", "person.email");
        mask("person.mail_address", "people.email=email");
        refused("people.email matches nothing", "person.email");
    }

    @Test
    void undecidedColumnsAreWithheldUntilTheyHaveALine() {
        source.run("CREATE TABLE old (id int PRIMARY KEY); INSERT INTO old VALUES (1)");
        sync.exporter("newColumns", "withhold");
        mask();
        ferryMasked();
        source.run("""
                ALTER TABLE old ADD note varchar(20) DEFAULT 'canary';
                CREATE TABLE account (handle varchar(40) PRIMARY KEY, nick char(9) DEFAULT 'canary' NOT NULL, born date NOT NULL,
                  qty int NOT NULL CHECK (qty > 0), state varchar(9) NOT NULL CHECK (state IN ('open', 'shut')), pin int NOT NULL UNIQUE);
                CREATE TABLE login (id int PRIMARY KEY, who varchar(40) NOT NULL, FOREIGN KEY (who) REFERENCES account (handle));
                INSERT INTO account VALUES ('canary 1', 'canary', '1987-06-05', 7, 'shut', 1234), ('canary 2', 'canary', '1987-06-05', 7, 'shut', 4321);
                INSERT INTO login VALUES (1, 'canary 1')""");

        ferryMasked();

        sync.export().says("No changes", "old.note", "account.handle", "account.pin");
        assertThat(target.value("SELECT note FROM old")).isIn(null, "null");
        assertThat(
                        target.value(
                                "SELECT qty, state FROM account JOIN login ON who = handle WHERE pin <> 1234 AND born <> '1987-06-05'"))
                .isEqualTo("1|open");
        mask("old.note=keep", "account.*=keep");
        assertThat(sync.export().output()).doesNotContain("resync", "Withheld");
        sync.ferryAndCompare();
    }

    @Test
    void aColumnWithNoSafeValueStopsTheExport() {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, code varchar(20) NOT NULL CHECK (code LIKE 'canary%'), seen date NOT NULL UNIQUE);
                INSERT INTO t VALUES (1, 'canary', '2020-01-01')""");
        sync.exporter("newColumns", "withhold");
        mask();

        refused("t.code has no rule, and cannot be withheld", "checks", "t.seen has no rule, and cannot be withheld");
    }

    private void fillStaff() {
        source.run("""
                CREATE TABLE person (id int PRIMARY KEY, email varchar(60) UNIQUE, staff boolean);
                CREATE TABLE team (id int PRIMARY KEY, person int, FOREIGN KEY (person) REFERENCES person (id));
                INSERT INTO person VALUES (1, 'lead@ourco.test', true), (2, 'canary@corp.test', false), (3, 'canary3@corp.test', NULL);
                INSERT INTO team VALUES (1, 1)""");
    }

    @Test
    void aRowThatLeavesItsGroupIsMaskedInTheNextRun() {
        fillStaff();
        sync.exporter("tables.person.rows.staff", "id IN (SELECT person FROM team)");
        mask("person.*@staff=keep");
        refused(LINE + "person.email=");
        mask("person.email=email");
        sync.command("check", "primary").says("The group staff does not apply to person.id");
        ferryMasked();
        assertThat(target.value("SELECT email FROM person WHERE id = 1")).isEqualTo("lead@ourco.test");

        source.run("DELETE FROM team");
        ferryMasked();

        assertThat(target.rows("SELECT email FROM person")).allMatch(email -> email.contains("@example."));
        sync.exporter("tables.person.rows.staff", "staff");
        sync.export().says("The masks changed");
        assertBucketClean();
    }

    @Test
    void mistakesInGroupsStopTheExport() {
        fillStaff();
        sync.exporter("tables.person.rows.outside", "no_such_column");
        mask("person.email=keep", "person.email@outside=email");
        refused("rows.outside is not a condition");
        sync.command("check", "primary").failed(2, "rows.outside is not a condition");

        sync.exporter("tables.person.rows.outside", "id > 1").exporter("tables.person.rows.last", "id = 3");
        mask("person.email@last=hash");
        assertClean(sync.command("export").failed(1, "groups last and outside", "email"));
        mask("person.email@last=email", "team.id@last=keep");
        refused("team does not have");
        mask("team.id@last");
        ferryMasked();

        mask("person.email@outside");
        refused(LINE + "person.email@outside=email");
    }

    @Test
    void aMaskedValueMayNotCollideWithAKeptOne() {
        fillStaff();
        sync.exporter("tables.person.rows.staff", "staff");
        mask("person.email=email", "person.email@staff=keep");
        ferryMasked();

        source.run("UPDATE person SET email = '" + target.value("SELECT email FROM person WHERE id = 2")
                + "' WHERE id = 1");

        sync.command("export").failed(1, "collide in email");
    }
}
