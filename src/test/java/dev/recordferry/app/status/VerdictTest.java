package dev.recordferry.app.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.recordferry.app.Ferry;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What needs attention, as a process sees it that has made none of the runs. */
class VerdictTest extends SyncTest {
    private static final String EACH_SECOND = "* * * * * ?";
    private static final String FAR_OFF = "0 0 0 1 1 ? 2099";

    @BeforeEach
    void rows() {
        source.run("CREATE TABLE item (id int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'a')");
    }

    private Verdict verdictIn(Duration time) {
        try (Ferry ferry = new Ferry(sync.settings(), title -> line -> {})) {
            return ferry.statusReader(Clock.offset(Clock.systemUTC(), time)).read(ferry.allComponents(null));
        }
    }

    private List<State> statesIn(Duration time) {
        return verdictIn(time).statuses().stream().map(ComponentStatus::state).toList();
    }

    private static JsonNode json(Result result) throws IOException {
        return new JsonMapper().readTree(result.output());
    }

    @Test
    void whatHasNeverRunIsNeverGreen() {
        sync.command("status").failed(1, "Nothing has been exported yet", "pathPrefix", "2 need attention");
        assertThat(statesIn(Duration.ZERO)).containsExactly(State.NO_DATA, State.NO_DATA);

        sync.export();
        sync.command("status").failed(1, "Nothing has been imported yet. Run `import`.");
        sync.importer("cron", FAR_OFF).command("status").failed(1, "Nothing has been imported yet", "until 2099");

        sync.importRuns();
        assertThat(verdictIn(Duration.ZERO).tone()).isEqualTo(Tone.GOOD);
    }

    @Test
    void aMissedScheduleNeedsAttentionWithNoMaxLag() {
        sync.exporter("cron", EACH_SECOND).importer("cron", EACH_SECOND).ferry();
        Duration later = Duration.ofMinutes(10);

        assertThat(statesIn(Duration.ofSeconds(5))).containsExactly(State.OK, State.OK);
        assertThat(statesIn(later)).containsExactly(State.OVERDUE, State.OVERDUE);
        assertThat(String.join("\n", StatusText.of(verdictIn(later), false)))
                .contains("The export that was due at", "The import that was due at", "Its exporter was due at");

        sync.exporter("cron", FAR_OFF).importer("cron", FAR_OFF);
        assertThat(statesIn(later)).as("with another cron").containsExactly(State.OK, State.OK);

        sync.exporter("cron", EACH_SECOND).exporter("enabled", false).importer("cron", null);
        assertThat(statesIn(later)).containsExactly(State.DISABLED, State.EXPORTER_OVERDUE);

        sync.importer("cron", EACH_SECOND).importer("maxLag", "1s").importRuns("--to", "1");
        assertThat(statesIn(later)).containsExactly(State.DISABLED, State.HELD);
        assertThat(verdictIn(later).healthy()).isTrue();
    }

    @Test
    void aRecordFromTheFutureIsNotTrusted() {
        sync.ferry();
        assertThat(verdictIn(Duration.ofMinutes(-1)).healthy()).isTrue();
        assertThat(statesIn(Duration.ofHours(-1))).containsOnly(State.NEEDS_ATTENTION);
    }

    @Test
    void aFailedExportShowsOnBothSidesUntilOneSucceedsAndThenAsPast() throws IOException {
        sync.ferry();
        for (int attempt = 0; attempt < 3; attempt++) {
            sync.command("export", "--set", "exporters.primary.tables.item.where=nonsense")
                    .failed(1);
        }

        sync.command("status").failed(1, "The last export failed at", "(3 times since", "Its exporter failed at");
        JsonNode failing = json(sync.command("status", "--json").failed(1));
        assertThat(failing.get("healthy").asBoolean()).isFalse();
        assertThat(failing.at("/components/0/state").asText()).isEqualTo("failing");
        assertThat(failing.at("/components/0/lastSuccess").isTextual()).isTrue();
        assertThat(failing.at("/components/1/state").asText()).isEqualTo("exporter failing");

        source.run("ALTER TABLE item ADD nickname text; INSERT INTO item VALUES (2, 'b', 'c')");
        sync.ferry();

        sync.command("status", "--runs")
                .succeeded()
                .says("An earlier export failed at", "That is past", "Published full run 1", "3 times", "nickname");
        JsonNode recovered = json(sync.command("status", "--runs", "--json").succeeded());
        assertThat(recovered.at("/components/0/runs").findValuesAsText("result"))
                .containsExactly("done", "failed", "done");
        assertThat(recovered.at("/components/0/runs/1/count").asInt()).isEqualTo(3);
        assertThat(recovered.at("/components/1/runs/0/tables/0/rows").asInt()).isEqualTo(1);
    }

    @Test
    void everyProblemIsShownAtOnce() {
        sync.both("CREATE TABLE note (id int PRIMARY KEY)");
        sync.importer("createTables", true);
        sync.ferry();
        target.run("ALTER TABLE note ADD CONSTRAINT small CHECK (id < 10)");
        source.run("INSERT INTO note VALUES (77)");
        sync.export();
        sync.command("import").failed(1);
        sync.command("export", "--set", "exporters.primary.tables.item.where=nonsense")
                .failed(1);
        sync.importer("maxLag", "1s");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(
                                verdictIn(Duration.ZERO).statuses().get(1).findings())
                        .extracting(Finding::state)
                        .containsExactly(State.FAILING, State.LAGGING, State.EXPORTER_FAILING));

        sync.set("databases.target.url", "jdbc:postgresql://127.0.0.1:1/none");
        assertThat(verdictIn(Duration.ZERO).statuses().get(1).findings())
                .extracting(Finding::state)
                .containsExactly(State.NO_ANSWER, State.EXPORTER_FAILING);
    }

    @Test
    void aRunUnderWayIsShownAndCountsAsInterruptedOnceItIsNotRefreshed() {
        sync.exporter("cron", FAR_OFF).ferry();
        source.run("INSERT INTO item VALUES (2, 'b')");
        sync.export();
        CompletableFuture<Result> running;
        try (Sql other = target.open()) {
            other.run("BEGIN; LOCK TABLE item");
            running = CompletableFuture.supplyAsync(sync::importRuns, work -> new Thread(work).start());

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> sync.command("status").succeeded().says("Running since"));
            assertThat(statesIn(Duration.ofMinutes(10))).containsExactly(State.OK, State.INTERRUPTED);
        }
        running.join();
        assertThat(statesIn(Duration.ofMinutes(10))).containsExactly(State.OK, State.OK);
    }

    @Test
    void aTargetWithNoRecordOfRunsIsOverdueOnlyIfARunWaits() {
        sync.importer("cron", EACH_SECOND).ferry();
        target.run("DROP TABLE " + Ledger.RunTable.NAME);
        assertThat(statesIn(Duration.ofMinutes(10))).containsExactly(State.OK, State.OK);

        sync.export("--full");

        assertThat(statesIn(Duration.ZERO)).containsExactly(State.OK, State.OK);
        assertThat(statesIn(Duration.ofMinutes(10))).containsExactly(State.OK, State.OVERDUE);
    }

    @Test
    void aFollowerThatRunsNowhereNeedsAttention() {
        sync.exporter("enabled", false).importer("enabled", false);
        sync.set("databases.shop.url", "mongodb://127.0.0.1:1/shop")
                .set("followers.orders.database", "shop")
                .set("followers.orders.collection", "orders")
                .set("followers.orders.oplogFile", "orders.oplog");
        sync.command("status").failed(1, "no saved position", "follower orders (no data)");

        sync.write("orders.oplog", Sync.text(Path.of("src/test/resources/follower-format-1/orders.oplog")));
        Instant position = verdictIn(Duration.ZERO).statuses().get(2).asOf();
        Duration atPosition = Duration.between(Instant.now(), position);

        assertThat(statesIn(atPosition.plusMinutes(1))).endsWith(State.NOT_RUNNING_HERE);
        assertThat(statesIn(atPosition.plusMinutes(10))).endsWith(State.LAGGING);
    }

    @Test
    void aBackfillThatFailedNeedsAttention() {
        sync.ferry();
        sync.write(
                "backfills/fill.yaml",
                "database: target\nselect: SELECT id FROM item\nkey: id\nexecute: UPDATE item SET name = 1 / (id - :id)\n");
        sync.command("status").succeeded().says("not run yet", "Nothing needs attention");
        sync.command("backfill", "fill").failed(1);
        sync.command("status").failed(1, "division by zero", "backfill fill (failed)");
    }

    @Test
    void anImportRouteThatDoesNotLoadIsAFailureLikeAnyOther() {
        sync.ferry();
        sync.write("routes/import.yaml", "- routeTemplate: [");
        sync.command("import").failed(2, "import.yaml");
        sync.command("status").failed(1, "The last import failed", "import.yaml");
    }

    @Test
    void aProblemOfTheTargetDoesNotHideOneOfTheBucket() {
        sync.ferry();
        target.run("UPDATE recordferry_ledger SET details = details::jsonb || '{\"heldAt\": 7}'");
        sync.importer("pathPrefix", "other")
                .command("status")
                .failed(1, "Going back to an earlier run was interrupted", "The bucket lacks runs");
    }
}
