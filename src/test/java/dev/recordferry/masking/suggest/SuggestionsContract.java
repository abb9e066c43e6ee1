package dev.recordferry.masking.suggest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.masking.MaskedSyncTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** With the suggested masks nothing personal leaves, and the rows import into the application's own schema. */
abstract class SuggestionsContract extends MaskedSyncTest {
    /** Writes the suggestions to the mask file and syncs with them. Returns that file, in lower case. */
    String syncWithSuggestions() {
        Path file = sync.write("masks.properties", "");
        mask();
        sync.exporter("maskFile", file);
        assertClean(sync.command("check", "--write-masks"));
        try {
            String lines = Files.readString(file).toLowerCase(Locale.ROOT);
            assertClean(lines, file);
            ferryMasked();
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void insert(String table, int rows, String pattern) {
        source.run("INSERT INTO " + table + " " + values(rows, pattern));
    }

    void assertKept(String... queries) {
        for (String query : queries) {
            assertThat(target.rows(query)).as(query).containsExactlyInAnyOrderElementsOf(source.rows(query));
        }
    }

    @Test
    void aBlogKeepsItsStatesAndSettingNames() {
        sync.both("""
                CREATE TABLE wp_users (id bigint PRIMARY KEY, user_login varchar(60) NOT NULL UNIQUE, user_pass varchar(255) NOT NULL,
                  user_nicename varchar(50), user_email varchar(100), user_url varchar(100), user_registered timestamp NULL,
                  user_activation_key varchar(255), user_status int, display_name varchar(250));
                CREATE TABLE wp_options (option_id bigint PRIMARY KEY, option_name varchar(191) UNIQUE, option_value text, autoload varchar(20));
                CREATE TABLE wp_posts (id bigint PRIMARY KEY, post_author bigint, post_title text, post_status varchar(20),
                  post_name varchar(200), post_type varchar(20), comment_count bigint);
                CREATE TABLE wp_comments (comment_id bigint PRIMARY KEY, comment_author text, comment_agent varchar(255), origin varchar(100));
                CREATE TABLE wp_links (link_id bigint PRIMARY KEY, link_notes text)""");
        insert(
                "wp_users",
                3,
                "(%d, 'canary%d', '$P$Bcanary%d', 'canary%d', 'canary%d@corp.test', 'http://canary.test', '2024-01-0%d 10:00:00', '', 0, 'Canary')");
        insert("wp_posts", 30, "(%d, 2, 'A canary', 'publish', 'a-canary-%d', 'post', %d)");
        insert("wp_comments", 30, "(%d, 'canary', 'Canary/5.0 (X11)', '203.0.113.%d')");
        source.run("""
                INSERT INTO wp_options VALUES (1, 'siteurl', 'https://canary.test', 'yes'), (2, 'admin_email', 'canary@corp.test', 'yes'),
                  (3, 'blogname', 'Canary', 'yes'), (4, 'mailserver_pass', 'canary', 'no'), (5, 'posts_per_page', '10', 'yes')""");

        assertThat(syncWithSuggestions())
                .contains(
                        "wp_users.user_pass=hash",
                        "wp_options.option_value=text",
                        "wp_comments.origin=ip",
                        "wp_links.link_notes=text");
        assertKept(
                "SELECT id, post_author, post_status, post_type, comment_count FROM wp_posts",
                "SELECT option_name, autoload FROM wp_options",
                "SELECT user_registered FROM wp_users");
    }

    @Test
    void aFrameworkKeepsItsMigrationsAndPermissionsButNotItsSessions() {
        sync.both("""
                CREATE TABLE django_migrations (id int PRIMARY KEY, app varchar(255), name varchar(255));
                CREATE TABLE django_content_type (id int PRIMARY KEY, app_label varchar(100), model varchar(100), UNIQUE (app_label, model));
                CREATE TABLE auth_permission (id int PRIMARY KEY, name varchar(255), codename varchar(100) UNIQUE);
                CREATE TABLE auth_user (id int PRIMARY KEY, password varchar(128), username varchar(150) UNIQUE, is_staff boolean);
                CREATE TABLE django_session (session_key varchar(40) PRIMARY KEY, session_data text);
                CREATE TABLE hook (id int PRIMARY KEY, signs_with varchar(40), approver varchar(30), stage varchar(9) CHECK (stage IN ('New', 'Done')))""");
        sync.exporter("excludedTypes", "!django_migrations, !django_session");
        sync.importer("excludedTypes", "!django_migrations, !django_session");
        insert("django_migrations", 3, "(%d, 'auth', '000%d_alter_user_email')");
        insert("django_content_type", 3, "(%d, 'shop', 'model%d')");
        insert("auth_permission", 3, "(%d, 'Can add thing %d', 'add_thing%d')");
        insert("auth_user", 12, "(%d, 'pbkdf2_sha256$600000$canary$%d', 'canary%d', true)");
        insert("django_session", 3, "('canary8f3k2j9d7s6h5g4%d', 'canary:%d')");
        insert("hook", 30, "(%d, 'canary', 'canary7', 'New')");

        syncWithSuggestions();

        assertKept(
                "SELECT * FROM django_migrations",
                "SELECT * FROM django_content_type",
                "SELECT * FROM auth_permission",
                "SELECT stage FROM hook");
        assertThat(target.value("SELECT count(*) FROM hook JOIN auth_user ON username = approver"))
                .isEqualTo("30");
    }

    @Test
    void aChatServerStillJoinsItsIdsAndReadsItsEvents() {
        sync.both("""
                CREATE TABLE users (name varchar(200) PRIMARY KEY);
                CREATE TABLE profiles (user_id varchar(200) PRIMARY KEY, page varchar(200));
                CREATE TABLE events (event_id varchar(60) PRIMARY KEY, sender varchar(200), type varchar(60), content text);
                CREATE TABLE receipts (id int PRIMARY KEY, event_id varchar(60), reader varchar(200), FOREIGN KEY (reader) REFERENCES users (name))""");
        insert("users", 20, "('@canary%d:chat.test')");
        insert("profiles", 20, "('canary%d', 'https://chat.test/u/canary%d/home')");
        insert(
                "events",
                20,
                "('$aB3dE9xQ7kL2mZ8pR4t%d', '@canary%d:chat.test', 'm.room.message', "
                        + "'{\"msgtype\": \"m.text\", \"body\": \"hi canary\", \"edited\": false, \"read\": {\"canary1\": 1, \"canary%d@corp.test\": 2}}')");
        insert("receipts", 20, "(%d, '$aB3dE9xQ7kL2mZ8pR4t%d', '@canary%d:chat.test')");

        assertThat(syncWithSuggestions())
                .contains("events.content/msgtype=keep")
                .doesNotContain("receipts.reader=");

        assertThat(target.value("""
                SELECT count(*) FROM receipts r JOIN events e ON e.event_id = r.event_id AND sender = reader
                  JOIN profiles ON sender = concat('@', user_id, ':chat.test') AND page = concat('https://chat.test/u/', user_id, '/home')
                WHERE type = 'm.room.message' AND content LIKE '%"m.text"%"edited": false%'""")).isEqualTo("20");
    }

    @Test
    void valuesTellWhatForeignNamesDoNot() {
        sync.both("""
                CREATE TABLE asiakas (nro int PRIMARY KEY, nimi varchar(40), posti varchar(60), kortti bigint, tili varchar(34),
                  puhelin bigint, syntynyt date, paiva int, leveys numeric(9, 6), avain text)""");
        insert(
                "asiakas",
                9,
                "(%d, 'Canary %d', 'canary%d@corp.test', 4111111111111111, 'FI21 1234 5600 0007 85', 35840123456%d, "
                        + "'198%d-03-04', 198%d0304, 60.16985%d, '-----BEGIN EC PRIVATE KEY----- canary')");

        assertThat(syncWithSuggestions())
                .contains(
                        "posti=email",
                        "kortti=digits",
                        "tili=characters",
                        "puhelin=digits",
                        "syntynyt=date",
                        "paiva=number")
                .contains("leveys=coordinate", "avain=hash", "card numbers", "ibans");
    }

    @Test
    void aRuleMustPassChecksAndKeepUniqueValuesApart() {
        sync.both("""
                CREATE TABLE member (id int PRIMARY KEY, team int, full_name varchar(12), address varchar(40),
                  badge varchar(20) NOT NULL CHECK (badge LIKE '______ __'), UNIQUE (team, full_name))""");
        insert("member", 9, "(%d, 1, 'Canary %d', '203.0.113.%d', 'canary 0%d')");

        assertThat(syncWithSuggestions())
                .contains("member.address=ip", "member.badge=characters")
                .doesNotContain("review:");
    }

    @Test
    void theLinesOfARefusalAreSafeWithoutSamples() {
        sync.both(
                "CREATE TABLE t (id int PRIMARY KEY, nimi varchar(40), puhelin bigint, syntynyt date, status varchar(9), login_count int)");
        insert("t", 1, "(%d, 'canary', 358401234567, '1980-03-04', 'open', 3)");
        mask();

        paste(refused("have no rule"));
        ferryMasked();

        assertThat(target.value("SELECT * FROM t"))
                .doesNotContain("358401234567", "1980-03-04")
                .endsWith("|open|3");
    }

    @Test
    void harmlessNamesDoNotHidePersonalValues() {
        sync.both("""
                CREATE TABLE account (id int PRIMARY KEY, login varchar(40) UNIQUE, gravatar_id varchar(32), gender smallint);
                CREATE TABLE opt_out (nr bigint PRIMARY KEY);
                CREATE TABLE sms (id int PRIMARY KEY, nr bigint, FOREIGN KEY (nr) REFERENCES opt_out (nr));
                CREATE TABLE migration (id int PRIMARY KEY, account_id int, moved_to varchar(40));
                CREATE TABLE audit (id int PRIMARY KEY, scope varchar(40), file_type varchar(40), votes text)""");
        insert("account", 30, "(%d, 'canary%d', 'a94a8fe5ccb19ba61c4c0873d391e9%d', 2)");
        insert("opt_out", 9, "(4917055500%d)");
        insert("sms", 9, "(%d, 4917055500%d)");
        insert("migration", 3, "(%d, 1, 'canary%d@corp.test')");
        insert("audit", 30, "(%d, 'user:canary1', 'canaryfile%d.png', '{\"canary1\": 1, \"canarygone\": 2}')");
        source.run("UPDATE audit SET scope = 'user:canary2' WHERE id < 9");

        assertThat(syncWithSuggestions()).contains("account.gravatar_id=hash", "account.gender=null");

        assertThat(target.rows("SELECT nr FROM sms")).hasSize(9).noneMatch(nr -> nr.startsWith("4917055500"));
    }

    @Test
    void settingsStatesAndLowerCaseLoginsStillWork() {
        sync.both("""
                CREATE TABLE config_data (id int PRIMARY KEY, path varchar(99), config_value text);
                CREATE TABLE account (id int PRIMARY KEY, user_name varchar(40), lower_user_name varchar(40) UNIQUE,
                  state varchar(9), time_zone varchar(40), CHECK (lower_user_name = lower(user_name)))""");
        insert("config_data", 3, "(%d, 'web/secure/url%d', 'canary')");
        insert("account", 9, "(%d, 'Canary%d', 'canary%d', 'ok', 'Europe/Oslo')");

        assertThat(syncWithSuggestions()).doesNotContain("review:");

        assertKept("SELECT path FROM config_data", "SELECT state, time_zone FROM account");
    }

    @Test
    void valuesDecideWhereANameOnlyMentionsPersonalData() {
        sync.both("""
                CREATE TABLE t (id int PRIMARY KEY, email_domain varchar(40), email_digest varchar(9), email_verified_at varchar(30),
                  phone_type varchar(9), is_mobile int, email_work varchar(40), phone_verified varchar(20), phone_confirmed bigint,
                  last_name_confirmed varchar(20), email_preferences text, phone_evening bigint)""");
        insert(
                "t",
                30,
                "(%d, 'canary.test', 'daily', '2024-01-02 10:00:00', 'Home', 1, 'canary%d@corp.test', '017055500%d', 4917055500%d, "
                        + "'Canary', '{\"digest\": \"daily\"}', 0)");
        source.run("""
                UPDATE t SET email_digest = 'never', is_mobile = 0, email_preferences = '{"digest": "never"}' WHERE id < 12""");

        assertThat(syncWithSuggestions())
                .contains("email_domain=characters", "email_work=email", "last_name_confirmed=last_name")
                .containsPattern("phone_evening=(phone|digits)");

        assertKept("SELECT id, email_digest, email_verified_at, phone_type, is_mobile, email_preferences FROM t");
        assertThat(target.rows("SELECT phone_verified, phone_confirmed FROM t"))
                .noneMatch(row -> row.contains("17055500"));
    }

    @Test
    void membersOfSomethingPersonalAreMaskedEvenUnderANameLikeOptions() {
        sync.both("CREATE TABLE t (id int PRIMARY KEY, sexual_preferences text, salary text)");
        insert("t", 30, """
                (%d, '{"wants": "canaries"}', '{"options": {"vested": %d}}')""");
        source.run("""
                UPDATE t SET sexual_preferences = '{"wants": "canary"}' WHERE id < 12""");

        assertThat(syncWithSuggestions()).contains("sexual_preferences/wants=text", "salary/options/vested=number");
    }

    @Test
    void aKeyThatEveryDocumentHasIsMaskedIfItIsData() {
        sync.both("""
                CREATE TABLE tenant (slug varchar(20) PRIMARY KEY);
                CREATE TABLE doc (id int PRIMARY KEY, body text)""");
        source.run("INSERT INTO tenant VALUES ('canaryinc'), ('canaryltd')");
        insert("doc", 9, """
                (%d, '{"theme": "dark", "a": {"canary@corp.test": 1}, "b": {"+4917055500": 1}, "c": {"canary_at_corp_com": 1},
                  "d": {"canary_for_mary_smith": 1}, "quota": {"canaryinc": 5}, "read_by": {"canaryone": 1, "canarytwo": 2},
                  "reviewers": {"canarysix": {"role": "lead"}}, "flags": {"dark_mode": true, "beta": false},
                  "created_by": {"id": 7, "team": "ops"}}')""");

        assertThat(syncWithSuggestions())
                .contains("body/theme=keep", "body/flags/beta=keep", "body/created_by/team=")
                .doesNotContain("17055500");
    }

    @Test
    void nicknamesAsKeysAreMaskedAndOptionalFieldsKeepTheirLines() {
        sync.both("CREATE TABLE doc (id int PRIMARY KEY, body text)");
        List<String> nicknames = List.of("canaryzib", "canarymoon", "canaryfox");
        List<String> optional = List.of("\"coupon\": \"SAVE10\"", "\"wrapped\": true", "\"courier\": {\"speed\": 2}");
        List<String> flags = List.of("beta", "compact", "muted");
        source.run(IntStream.range(0, 30)
                .mapToObj(i -> """
                        (%d, '{"seats": {"%s": {"role": "lead"}}, "tally": {"%2$s": %1$d}, "cart": {%s}, "prefs": {"%s": true}}')""".formatted(i, nicknames.get(i % 3), optional.get(i % 3), flags.get(i % 3)))
                .collect(joining(", ", "INSERT INTO doc VALUES ", "")));

        assertThat(syncWithSuggestions())
                .contains("cart/coupon=", "cart/wrapped=keep", "cart/courier/speed=", "prefs/muted=keep");
    }
}
