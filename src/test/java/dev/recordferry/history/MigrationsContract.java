package dev.recordferry.history;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** For engines whose triggers do not follow a migration: writes go on, and what went unrecorded is never guessed. */
abstract class MigrationsContract extends HistoryFixture {
    private String enablePages() {
        db.run("CREATE TABLE page (id int PRIMARY KEY, note varchar(20), title varchar(20));"
                + " INSERT INTO page VALUES (1, 'x', 'a'), (2, 'y', NULL)");
        enable("page");
        return now();
    }

    @Test
    void aDroppedColumnLeavesTheOthersRecorded() {
        String before = enablePages();
        db.run("""
                ALTER TABLE page DROP COLUMN note;
                UPDATE page SET title = 'b' WHERE id = 1; UPDATE page SET id = 4 WHERE id = 1;
                DELETE FROM page WHERE id = 2; INSERT INTO page VALUES (3, 'c')""");

        assertThat(entries("page"))
                .containsExactly(
                        "update {'id':1} {'title':'a'}",
                        "update {'id':4} {'id':1}",
                        "delete {'id':2} {'id':2,'title':null}",
                        "insert {'id':3} {}");
        command("check").failed(1, "history enable shop page");
        enable("page");
        command("check").succeeded();
        assertThat(at("page", "1", before)).isEqualTo("{'id':1,'title':'a'}");
    }

    @Test
    void whatARenamedColumnHeldIsUnknownOnlyForRowsThatWereWrittenMeanwhile() {
        String before = enablePages();
        db.run("ALTER TABLE page RENAME COLUMN note TO remark; UPDATE page SET remark = 'z' WHERE id = 1");
        enable("page", "--renamed", "note=remark");

        history("at", "page", "1", before).succeeded().says("remark: (not recorded during a migration)", "title: 'a'");
        assertThat(at("page", "2", before)).isEqualTo("{'id':2,'remark':'y','title':null}");
        revert("page", "1", before);
        assertThat(db.value("SELECT remark FROM page WHERE id = 1")).isEqualTo("z");
    }

    @Test
    void changesWhileTheTableHadNoKeyAreNeverPassedOver() {
        String before = enablePages();
        db.run("ALTER TABLE page DROP COLUMN id; UPDATE page SET title = 'b' WHERE note = 'x'");
        db.run(
                "DELETE FROM page WHERE note = 'y'; INSERT INTO page VALUES ('z', 'c'); DELETE FROM page WHERE note = 'z'");
        db.run("ALTER TABLE page ADD COLUMN id int DEFAULT 1 NOT NULL; ALTER TABLE page ADD PRIMARY KEY (id)");

        assertThat(entries("page")).hasSize(4).startsWith("update {} {'title':'a'}");
        history("show", "page").succeeded().says("(key not recorded)", "title: 'a' → (not known)");
        command("check").failed(1, "could not identify which rows changed");
        enable("page");
        command("check").succeeded();
        history("at", "page", "1", before).failed(1, "could not identify which rows changed");
        history("revert", "page", "1", before).failed(1, "could not identify which rows changed");
        assertThat(at("page", "1", now())).contains("'b'");
    }

    @Test
    void writesGoOnWithoutTheHistoryTable() {
        String before = enablePages();
        db.run("DROP TABLE " + log());
        db.run("UPDATE page SET title = 'b'; DELETE FROM page WHERE id = 2; INSERT INTO page VALUES (3, 'z', 'c')");

        assertThat(db.rows("SELECT id, title FROM page ORDER BY id")).containsExactly("1|b", "3|c");
        command("check").failed(1, "history table no longer exists");
        enable("page");
        history("at", "page", "1", before).failed(1, "only since it was enabled");
    }

    String enableChildren() {
        db.run("""
                CREATE TABLE parent (id int PRIMARY KEY, name varchar(9));
                CREATE TABLE child (id int PRIMARY KEY, parent int, note varchar(9), n int,
                  FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c');
                INSERT INTO child VALUES (1, 1, 'x', 10), (2, 1, 'y', NULL), (3, 2, 'z', 30)""");
        enable("child");
        return now();
    }

    @Test
    void cascadesAreRecordedAfterTheChildLostAColumn() {
        enableChildren();
        db.run("ALTER TABLE child DROP COLUMN note; UPDATE parent SET id = 5 WHERE id = 2; DELETE FROM parent");

        assertThat(entries("child"))
                .containsExactlyInAnyOrder(
                        "update {'id':3} {'parent':2}",
                        "delete {'id':1} {'id':1,'parent':1,'n':10}",
                        "delete {'id':2} {'id':2,'parent':1,'n':null}",
                        "delete {'id':3} {'id':3,'parent':5,'n':30}");
    }

    @Test
    void aParentTakesWritesAfterItsChildWasDropped() {
        enableChildren();
        db.run("DROP TABLE child; UPDATE parent SET id = 5 WHERE id = 2; DELETE FROM parent WHERE id = 1");

        assertThat(db.rows("SELECT id FROM parent ORDER BY id")).containsExactly("3", "5");
        command("check").failed(1, "The table no longer exists");
    }
}
