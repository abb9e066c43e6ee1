package dev.recordferry.app.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.Batch;
import dev.recordferry.model.Row;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A mistake in the name of a table or of a route file publishes nothing. */
public class MistypedNamesTest extends SyncTest {
    private static final String PLACE =
            "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}";

    /** A user's step in Java. */
    public static final class Step {
        public void dropSecrets(Batch batch) {
            batch.rowsOf("secret").forEach(Row::drop);
        }
    }

    @BeforeEach
    void tables() {
        source.run("""
                CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1);
                CREATE TABLE secrets (id int PRIMARY KEY, v text); INSERT INTO secrets VALUES (1, 'canary');
                CREATE SCHEMA billing; CREATE TABLE billing.card (id int PRIMARY KEY);
                CREATE VIEW secrets_view AS TABLE secrets""");
    }

    private static String dropping(String call) {
        return "- split: {simple: \"${body." + call + "}\", steps: [script: {simple: \"${body.drop()}\"}]}";
    }

    private static String goodFilter() {
        return Sync.text(Path.of("routes/export-filter.yaml")).replace(PLACE, dropping("rowsOf('secrets')"));
    }

    private void assertRefused(String... words) {
        sync.command("check").failed(2, words);
        sync.command("export").failed(2, words);
        assertThat(sync.streamFiles()).isEmpty();
    }

    private void assertSecretsStayOut() {
        sync.export();
        assertThat(sync.sent()).isNotEmpty().noneMatch(line -> line.contains("canary"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            secret;             The nearest name is secrets
            billing.secrets;    The nearest name is secrets
            secrets_view;       A view needs no exclusion
            secrets item;       commas
            “secrets”;          typographic quotes
            ‘secret*’;          typographic quotes
            secret*\u200b;      invisible
            secret*\ufe0f;      matches no table
            secret* audit*;     commas
            secret*|audit*;     commas
            secret*，audit*;    commas
            secret%;            The nearest name is secrets
            secret.*;           secrets would be exported
            pubilc.secret*;     secrets would be exported
            biling.*;           billing.card would be exported
            secrte*;            nearly matches secrets
            *ecrts;             nearly matches secrets
            public.sekret*;     nearly matches secrets
            !secrets;           nothing excludes secrets
            !secret*;           nothing excludes secrets
            'secret*,!itme';    The nearest name is item
            """)
    void anExclusionThatMissesItsTableIsRefused(String excluded, String said) {
        sync.exporter("excludedTypes", excluded);
        assertRefused("excludedTypes", said);
    }

    @ParameterizedTest
    @ValueSource(strings = {"secrets,future*,archive.*,archive*.item*", "SECRETS,flyway_schema_history", "secrets,!*"})
    void anExclusionMayWaitForItsTable(String excluded) {
        sync.exporter("excludedTypes", excluded);
        assertSecretsStayOut();
    }

    @Test
    void aWildcardMayResembleATableThatIsConfirmedOrAlreadyExported() {
        sync.exporter("excludedTypes", "secrecy*,secrte*,!secrets").export();
        sync.exporter("excludedTypes", "secrecy*,secrte*").export();

        assertThat(sync.importRuns().output()).contains("secrets");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rowsOf('secret')", "deletesOf( 'billing.secrets' )"})
    void aFilterForAMissingTableIsRefusedThoughNoBatchPasses(String call) {
        source.run("TRUNCATE item, secrets");
        sync.editRoute("export-filter.yaml", PLACE, dropping(call));
        assertRefused("export-filter.yaml", "The nearest name is secrets");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void soIsANameThatOnlyTheRunningStepKnows(boolean java) {
        sync.editRoute(
                "export-filter.yaml",
                PLACE,
                java
                        ? "- bean: {beanType: \"" + Step.class.getName() + "\", method: dropSecrets}"
                        : "- setHeader: {name: t, constant: secret}\n          " + dropping("rowsOf(${header.t})"));
        sync.command("export").failed(2, "names the table secret ", "The nearest name is secrets");
        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void excludedOptionalAndCommentedTablesAreNoMistake() {
        String steps = String.join(
                "\n          ",
                dropping("rowsOf('secrets')"),
                dropping("optionalRowsOf('future')"),
                "# " + dropping("rowsOf('gone')"));
        sync.editRoute("export-filter.yaml", PLACE, steps);
        sync.editRoute("import-filter.yaml", PLACE, steps);
        sync.exporter("excludedTypes", "secrets");
        assertSecretsStayOut();
        sync.importRuns();
    }

    @Test
    void anImportFilterForAMissingTableChangesNothing() {
        sync.export();
        sync.editRoute("import-filter.yaml", PLACE, dropping("rowsOf('secret')"));
        sync.command("check").failed(2, "import-filter.yaml", "The nearest name is secrets");
        sync.command("import").failed(2, "import-filter.yaml", "The nearest name is secrets");
        assertThat(target.content()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "routes/export-filter.yaml.txt",
                "routes/export-filter.yaml ",
                "routes/export-filter.yaml.bak",
                "routes/export_filter.yaml",
                "routes/export-filter.txt",
                "routes/export-filter",
                "routes/routes/export-filter.yaml",
                "Routes/export-filter.yaml",
                "route/export-filter.yaml",
                "export-filter.yaml"
            })
    void aFilterFileThatWouldBePassedOverIsRefused(String name) {
        sync.write(name, goodFilter());
        assertRefused("would not be");
    }

    @Test
    void anEditSavedAsTextBesideTheRealFileIsRefused() {
        sync.editRoute("export-filter.yaml", PLACE, PLACE);
        sync.write("routes/export-filter.yaml.txt", goodFilter());
        assertRefused("export-filter.yaml.txt", "Rename it");
    }

    @Test
    void aFilterTemplateThatNoPipelineRunsIsRefused() {
        sync.write("routes/mine.yaml", goodFilter().replace("id: export-filter", "id: export_filter"));
        assertRefused("export_filter", "would never run");
    }

    @Test
    void aSeparateAccentIsRefusedUnlessItIsWrittenAsAnEscape() {
        sync.editRoute("export-filter.yaml", PLACE, "- setHeader: {name: a, constant: \"gelo\u0308scht\"}");
        assertRefused("line 10", "usual ö");
        sync.editRoute("export-filter.yaml", PLACE, "- setHeader: {name: a, constant: \"gelo\\u0308scht\"}");
        sync.exporter("tables.secrets.where", "v <> 'gelo\u0308scht'");
        assertRefused("tables.secrets.where", "usual ö");
        sync.exporter("tables.secrets.where", null).export();
    }

    @Test
    void litterIsHarmless() {
        sync.write("routes/export-filter.yaml", goodFilter());
        for (String name : """
                .DS_Store ._export-filter.yaml .export-filter.yaml.swp #export-filter.yaml# export-filter.yaml~ \
                export-filter.yaml.bak export-filter.yaml.orig export-filter.yaml.2026-01-31 export-filter.bak README.md \
                README Thumbs.db notes.txt export-filter.md import-filter.yaml.disabled old/export-filter.yaml""".split(" ", -1)) {
            sync.write("routes/" + name, "litter");
        }
        assertSecretsStayOut();
    }
}
