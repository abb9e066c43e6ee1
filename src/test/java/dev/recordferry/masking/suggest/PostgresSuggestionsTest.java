package dev.recordferry.masking.suggest;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PostgresSuggestionsTest extends SuggestionsContract {
    @Test
    void everyTypeGetsARuleThatItsDomainAndIndexesTake() {
        sync.both("""
                CREATE EXTENSION hstore;
                CREATE TYPE reach AS (email text, kind text, visits int);
                CREATE DOMAIN sha AS bytea CHECK (octet_length(VALUE) = 20);
                CREATE TABLE t (id sha PRIMARY KEY, nick text, desk reach, opts hstore, doc jsonb, tags text[], words tsvector NOT NULL,
                  home point NOT NULL, net cidr, page xml, photo sha, loud text GENERATED ALWAYS AS (upper(nick)) STORED);
                CREATE UNIQUE INDEX ON t (lower(nick))""");
        source.run("""
                INSERT INTO t SELECT substr(sha256(n::text::bytea), 1, 20), 'canary' || n, ('canary@corp.test', 'work', n)::reach,
                  hstore('plan_type', 'gold') || hstore('canary' || n, 'x'),
                  jsonb_build_object('who', jsonb_build_object('email', 'canary@corp.test'), 'seen', jsonb_build_object('canary1', true)),
                  ARRAY['canary'], to_tsvector('canary'), point(48.1234, 11.5), '203.0.113.0/24', '<a>canary</a>', 'canarycanarycanary..'
                FROM generate_series(1, 30) n""");

        assertThat(syncWithSuggestions())
                .contains("t.doc/who/email=email", "t.desk/email=email")
                .doesNotContain("review:");

        assertKept("SELECT id::text, (desk).kind, opts -> 'plan_type' FROM t");
        assertThat(target.value("SELECT count(*) FROM t WHERE t::text ~ '48\\.1234|203\\.0\\.113|63616e617279'"))
                .isEqualTo("0");
    }

    @Test
    void aReferenceIsFoundInATableTooLargeToSample() {
        sync.both("CREATE TABLE account (handle text PRIMARY KEY); CREATE TABLE visit (id int PRIMARY KEY, who text)");
        source.run("""
                INSERT INTO account SELECT 'canary' || n FROM generate_series(1, 30000) n;
                INSERT INTO visit SELECT n, 'canary' || n * 997 FROM generate_series(1, 30) n; ANALYZE""");

        syncWithSuggestions();

        assertThat(target.value("SELECT count(*) FROM visit JOIN account ON handle = who"))
                .isEqualTo("30");
    }

    @Test
    void aColumnThatNoRuleFitsIsPointedOut() {
        source.run("""
                CREATE TABLE t (id int, city text) PARTITION BY LIST (city);
                CREATE TABLE rest PARTITION OF t DEFAULT""");

        assertThat(syncWithSuggestions()).contains("t.city=keep", "review: no masking rule fits");
    }

    @Test
    void periodsAndPricesAreKeptAndACheckMayAskForAKey() {
        sync.both("""
                CREATE TABLE stay (id int PRIMARY KEY, during tstzrange, price money, salary money,
                  terms jsonb NOT NULL CHECK (terms -> 'rate' IS NOT NULL))""");
        insert("stay", 9, "(%d, '[2024-01-01,)', 3, 4, '{\"rate\": 1, \"guest\": \"canary\"}')");

        assertThat(syncWithSuggestions()).contains("stay.salary=null").doesNotContain("review:");

        assertKept("SELECT during, price, terms -> 'rate' FROM stay");
    }
}
