package dev.recordferry.app.camel;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FailureRouteTest extends SyncTest {
    private static final String EXAMPLE = "# - to: {uri: \"file:failures\"}";

    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.H2, folder).set("databases.source.url", "jdbc:postgresql://127.0.0.1:1/none");
    }

    @Test
    void aCommandsFailureReachesTheRouteAndTheJsonLog() throws IOException {
        sync.editRoute("failure.yaml", EXAMPLE, "- to: {uri: \"file:" + sync.folder + "?fileName=told.txt\"}");
        Path route = sync.folder.resolve("routes/failure.yaml");
        Files.writeString(route, Files.readString(route).replaceFirst("simple: \".*\"", "simple: \"\\${body.json}\""));

        Result result = sync.command("export", "--log-format", "json", "--verbose");

        assertThat(result.code()).isEqualTo(1);
        List<String> levels = new ArrayList<>();
        for (String line : result.output().lines().toList()) {
            levels.add(new JsonMapper().readTree(line).get("level").asText());
        }
        assertThat(levels).containsExactly("info", "error", "debug");
        assertThat(result.output()).doesNotContain("h2-password");
        JsonNode told =
                new JsonMapper().readTree(sync.folder.resolve("told.txt").toFile());
        assertThat(told.get("part").asText()).isEqualTo("exporter primary");
        assertThat(told.get("summary").asText()).startsWith("Cannot connect to the database");
    }

    @Test
    void aRouteThatFailsHidesNothingAndIsNotTriedAgain() {
        sync.editRoute(
                "failure.yaml",
                EXAMPLE,
                "- throwException: {exceptionType: java.lang.IllegalStateException, message: hook-secret}");
        assertThat(sync.command("export")
                        .failed(1, "Exporter primary failed. Cannot connect")
                        .output())
                .containsOnlyOnce("The failure route failed as well. A step failed with IllegalStateException.")
                .doesNotContain("hook-secret");
    }

    @Test
    void aBrokenRouteStopsCheckButNoCommandThatSucceeds() {
        sync.write("routes/failure.yaml", "- routeTemplate: [");
        sync.command("export").failed(1, "Cannot connect", "failed as well", "failure.yaml");
        sync.command("check").failed(2, "failure.yaml");
        source.run("CREATE TABLE item (id int PRIMARY KEY)");
        sync.database("source", source).export();
        assertThat(new RouteFiles(sync.folder).added()).isEmpty();
    }

    @Property(tries = 200)
    void noValueSurvivesInASummary(@ForAll String noise) {
        String data = noise + "MARKER" + noise;
        List<Problem> problems = new ArrayList<>(List.of(
                Problem.unclassified(data),
                Problem.unclassified("What: " + data + "\nWhere: \nRemedy: \nDetails: "),
                FerryException.explain(new IllegalStateException(data)).problem(),
                FerryException.explain(new AssertionError(data)).problem(),
                FerryException.explain(new FerryException(data)).problem(),
                Problem.of("Cannot read").where("the table item").details("\nRemedy: " + data + "\nDetails: ")));
        for (Problem problem : problems) {
            assertThat(Problem.decode(problem.encode())).isEqualTo(problem);
        }
        // As the first release stored them.
        for (String lead : List.of(
                "",
                "A step failed with IllegalStateException: ",
                "The database shop refused a statement: ",
                "An event could not be delivered: ",
                "Some rows do not fit the target:\n  item: ",
                "Some rows do not fit the target:\n  item.n: 1 row against the constraint small: ")) {
            problems.add(Problem.decode(lead + data));
        }
        for (Problem problem : problems) {
            assertThat(Outcome.bad(problem).safeSummary()).doesNotContain("MARKER");
            assertThat(Outcome.done(data).andLaterStepFailed(problem).safeSummary())
                    .startsWith("A later step failed.")
                    .doesNotContain("MARKER");
        }
    }
}
