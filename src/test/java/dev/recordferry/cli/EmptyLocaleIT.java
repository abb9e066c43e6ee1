package dev.recordferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The jar as cron starts it, with no locale. */
class EmptyLocaleIT extends SyncTest {
    private static final String PLACE =
            "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}";

    @BeforeEach
    void rows() {
        source.run("""
                CREATE TABLE größe (id int PRIMARY KEY, state text);
                INSERT INTO größe VALUES (1, 'gelöscht'), (2, 'geprüft')""");
    }

    /** By way of a script, since this JVM may itself be unable to pass such arguments. */
    private Result export(String environment, String arguments, String... settings) {
        sync.write(
                "application.properties",
                """
                recordferry.databases.source.url=%s
                recordferry.databases.source.user=%s
                recordferry.databases.source.password=%s
                recordferry.storages.transfer.url=bucket
                recordferry.exporters.primary.database=source
                recordferry.exporters.primary.storage=transfer
                recordferry.exporters.primary.pathPrefix=shop
                """.formatted(source.url(), source.user(), source.password()) + String.join("\n", settings));
        Path script = sync.write("cron.sh", "exec env -i " + environment + " \"$@\" " + arguments);
        return Jar.start(sync.folder, List.of("sh", script.toString()), List.of(), List.of("export"))
                .await();
    }

    private void filterOn(String value) {
        sync.editRoute("export-filter.yaml", PLACE, """
                - split:
                    simple: "${body.rowsOf('größe')}"
                    steps:
                      - filter:
                          simple: "${body.get('state')} == 'VALUE'"
                          steps:
                            - script: {simple: "${body.drop()}"}
                            - log: "Dropped a row: ${body.get('state')}"
                            - setBody: {simple: "${body.get('state')}"}
                            - to: "file:dropped?fileName=last.txt"
                """.replace("VALUE", value)
                .indent(10)
                .strip());
    }

    @Test
    void aFilterMatchesAndAllOutputIsUtf8() {
        filterOn("gelöscht");

        export("", "").succeeded().says("größe", "1 dropped", "Dropped a row: gelöscht");

        assertThat(sync.sent()).singleElement().asString().contains("geprüft");
        assertThat(Sync.text(sync.folder.resolve("dropped/last.txt"))).isEqualTo("gelöscht");
    }

    @Test
    void aRouteRefusesAVariableThatWasNotDecoded() {
        filterOn("{{env:STATE}}");
        export("STATE=gelöscht", "").failed(2, "STATE", "export-filter.yaml", "LC_ALL=C.UTF-8");
        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void soItDoesAnExpressionInAFile() {
        sync.write("condition.txt", "${body.table} == 'größe'");
        sync.editRoute(
                "export-filter.yaml", PLACE, "- filter: {simple: \"resource:file:condition.txt\", steps: [log: a]}");
        export("", "").failed(2, "condition.txt", "LC_ALL=C.UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            STATE=gelöscht                        | ``       | state <> '{{env:STATE}}' | environment variable STATE
            JDK_JAVA_OPTIONS=-Dstate=gelöscht     | ``       | state <> '{{sys:state}}' | system property state
            LC_ALL=C | --set "exporters.primary.tables.*.where=state <> 'gelöscht'" | true | --set exporters.primary.tables.*.where
            LC_ALL=C                              | gelöscht | true                     | Argument 2
            """)
    void aValueThatWasNotDecodedIsRefused(String environment, String arguments, String where, String said) {
        Result refused = export(environment, arguments, "recordferry.exporters.primary.tables.*.where=" + where)
                .failed(2, said, "LC_ALL=C.UTF-8");

        assertThat(refused.output().lines()).noneMatch(line -> line.contains("scht") && !line.contains("Picked up"));
        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void theRemedyWorks() {
        export(
                        "LC_ALL=C.UTF-8 STATE=gelöscht",
                        "",
                        "recordferry.exporters.primary.tables.größe.where=state <> '{{env:STATE}}'")
                .succeeded();
        assertThat(sync.sent()).singleElement().asString().contains("geprüft");
    }
}
