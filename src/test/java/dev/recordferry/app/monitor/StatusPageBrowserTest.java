package dev.recordferry.app.monitor;

import static dev.recordferry.app.monitor.Served.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.recordferry.app.Ferry;
import dev.recordferry.config.Settings;
import dev.recordferry.testing.Installed;
import dev.recordferry.testing.MongoServer;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;

/** The status page as a reader meets it in Chromium. {@code -Drecordferry.screenshots=true} saves it in {@code target/}. */
class StatusPageBrowserTest extends SyncTest {
    private static final String TOKEN = "0123456789abcdef-token";
    private static final String OPENED = "#history-importer-primary details";

    private Chromium browser;
    private String url;

    /** One test, since a browser is slow to start. */
    @Test
    void thePageIsLegibleKeepsTheReadersPlaceAndAdmitsWhenItIsStale() throws IOException {
        Installed.assume("chromium");
        Settings settings = oneComponentOfEachKind();
        try (Chromium chromium = new Chromium(sync.folder.resolve("chromium"));
                Ferry ferry = new Ferry(settings, title -> line -> {})) {
            browser = chromium;
            ferry.followers(null).get(0).launch(new PrintWriter(new StringWriter()));
            try (StatusServer ignored = serve(settings, ferry)) {
                showsEachComponent();
                showsEveryStateWithoutScript(ferry);
                keepsTheReadersPlaceWhileAProblemComesAndGoes();
            }
            isStaleWhileTheProcessIsGone();
            try (StatusServer ignored = serve(settings, ferry)) {
                refreshUntil("body", "Nothing needs attention");
                assertThat(browser.text("body")).doesNotContain("Stale");
                becomesStaleByItselfWhenRequestsHang();
            }
        }
    }

    private Settings oneComponentOfEachKind() throws IOException {
        sync.both("CREATE TABLE \"<img src=x>\" (id text PRIMARY KEY, n int, m int)");
        source.run("INSERT INTO \"<img src=x>\" VALUES ('a', 1, 1), ('b', 2, 2)");
        target.run("ALTER TABLE \"<img src=x>\" ADD CONSTRAINT \"<b>small\" CHECK (n < 10), ALTER m SET NOT NULL");
        sync.ferry();
        sync.write("backfills/fill.yaml", "database: target\nselect: SELECT 1 AS id\nexecute: SELECT :id\n");
        MongoServer mongo = MongoServer.shared();
        var database = mongo.newDatabase();
        database.createCollection(EveryState.LONG_NAME);
        sync.set("databases.shop.url", mongo.url(database))
                .set("followers.orders.database", "shop")
                .set("followers.orders.collection", EveryState.LONG_NAME);
        try (ServerSocket free = Served.listener()) {
            url = "http://127.0.0.1:" + free.getLocalPort() + "/";
            return sync.set("http.port", free.getLocalPort())
                    .set("http.token", TOKEN)
                    .settings();
        }
    }

    private static StatusServer serve(Settings settings, Ferry ferry) {
        return new StatusServer(settings.http().orElseThrow(), ferry, null, line -> {});
    }

    private void showsEachComponent() throws IOException {
        browser.send("Page.navigate", Map.of("url", url.replace("//", "//me:" + TOKEN + "@")));
        refreshUntil("#state-follower-orders", "following");
        assertThat(browser.text("#state-follower-orders")).contains("0 events", "Lag");
        assertThat(browser.text("#state-backfill-fill")).contains("no run yet");
        assertThat(browser.text("#state-importer-primary")).contains("ok", "run 1", "Lag", "Last success");
        assertThat(browser.evaluate("document.title")).isEqualTo("Nothing needs attention - RecordFerry");
        assertLegible("good");
    }

    private void showsEveryStateWithoutScript(Ferry ferry) throws IOException {
        StatusPage page = new StatusPage(EveryState.of(ferry.allComponents(null)));
        browser.emulate(1280, "light");
        browser.send("Emulation.setScriptExecutionDisabled", Map.of("value", true));
        browser.open(url);
        replaceDocument(page.render(null));

        assertThat(browser.text("#problems pre")).isEqualTo(EveryState.GRANTS);
        assertThat(browser.text("#problems code")).isEqualTo("export");
        assertThat(browser.text("#problems-importer-primary"))
                .contains("Runs are waiting.", "The reason and the remedy are under exporter primary.");
        assertThat(browser.text("#state-exporter-primary"))
                .contains("27 h 35 min", "Reading, 1,200 of about 5,000 rows.")
                .contains("Under way for 5 min, since 2026-03-02 07:55:00 UTC");
        assertThat(browser.text("#state-importer-primary")).contains("Applying. Waiting for customer_");
        assertThat(browser.text("#state-follower-orders"))
                .contains("Past error. It had an error (2026-03-02 08:00:00 UTC)");
        assertThat(browser.text("#history-importer-primary"))
                .containsSubsequence("failed", "2026-03-02 07:00:00 UTC", "took 7.0 s", "Cannot read 2 tables.")
                .contains("12 times since 2026-03-02 06:49:00 UTC.")
                .containsSubsequence("warning", "Imported run 10: 7 rows changed.", "The data is 27 h 35 min old")
                .containsOnlyOnce("Imported a run.");

        browser.evaluate("document.querySelectorAll('details:nth-child(-n + 4)').forEach(each => each.open = true)");
        assertThat(browser.text("main"))
                .contains("added the column <i>", "<i>Refused", "t39\t4,814,814,771\t3 inserted, 1 deleted")
                .contains("Show this run in full: 40 tables")
                .doesNotContain("t3\t", "private-value");
        assertLegible("every-state");
        browser.emulate(1280, "light");

        browser.evaluate("document.querySelector('#history-importer-primary input').checked = true");
        assertThat(browser.text("#history-importer-primary")).contains("2026-02-28 23:00:00 UTC");
        replaceDocument(page.render(RunHistory.id(EveryState.LARGE)));
        assertThat(browser.text("main")).contains("t3\t").doesNotContain("Show this run in full");
        browser.send("Emulation.setScriptExecutionDisabled", Map.of("value", false));
    }

    private void replaceDocument(String html) {
        var frame = browser.send("Page.getFrameTree", Map.of()).at("/frameTree/frame/id");
        browser.send("Page.setDocumentContent", Map.of("frameId", frame, "html", html));
        eventually(() ->
                assertThat(browser.evaluate("document.styleSheets.length")).isEqualTo("1"));
    }

    private void keepsTheReadersPlaceWhileAProblemComesAndGoes() throws IOException {
        browser.emulate(390, "light");
        browser.open(url);
        browser.evaluate("var summary = document.querySelector('" + OPENED + " summary'); summary.focus()");
        browser.pressEnter();
        browser.evaluate("getSelection().selectAllChildren(summary.parentNode.querySelector('tbody th'))");
        browser.evaluate("scrollTo(0, document.body.scrollHeight)");
        double top = topOfOpenedRun();
        assertStillReadingAt(top);

        source.run("INSERT INTO \"<img src=x>\" VALUES ('private-key', 77, 1), ('private-too', 1, NULL)");
        sync.export();
        sync.command("import").failed(1);
        refreshUntil("#verdict", "1 needs attention");

        assertStillReadingAt(top);
        assertThat(browser.text("#problems").lines())
                .contains("<img src=x>.n: 1 row violating the constraint <b>small.")
                .contains("<img src=x>.m: 1 row with no value, where the target needs one.")
                .anyMatch(line -> line.startsWith("Fix them at the source"))
                .anyMatch(line -> line.startsWith("Give the target's column a default"));
        assertThat(browser.evaluate("document.body.innerHTML")).doesNotContain("<img", "private-");

        target.run("ALTER TABLE \"<img src=x>\" DROP CONSTRAINT \"<b>small\", ALTER m DROP NOT NULL");
        sync.importRuns();
        refreshUntil("#verdict", "Nothing needs attention");

        assertStillReadingAt(top);
        assertThat(browser.text("main"))
                .contains("Past error. An earlier import failed at", "Imported run 2")
                .doesNotContain("What to do");
    }

    private double topOfOpenedRun() {
        return Double.parseDouble(browser.evaluate("summary.getBoundingClientRect().top"));
    }

    /** A page scrolls by whole pixels, while its lines have fractional heights. */
    private void assertStillReadingAt(double top) {
        assertThat(topOfOpenedRun()).isCloseTo(top, within(2.0));
        assertThat(
                        browser.evaluate(
                                "[scrollY > 0, document.activeElement === summary, summary.parentNode.open, getSelection()].join()"))
                .as("scrolled, focused, open, and the selected text")
                .isEqualTo("true,true,true,<img src=x>");
    }

    private void isStaleWhileTheProcessIsGone() throws IOException {
        String color = "getComputedStyle(document.querySelector('%s')).color";
        String grey = browser.evaluate(color.formatted(".note"));
        assertThat(browser.evaluate(color.formatted(".pill.good"))).isNotEqualTo(grey);

        refreshUntil("#stale", "does not answer");

        assertThat(browser.text("body"))
                .startsWith("Stale since " + browser.text("#updated"))
                .doesNotContain("Nothing needs attention");
        assertThat(browser.evaluate("document.title")).startsWith("Stale");
        assertThat(browser.evaluate(color.formatted(".pill.good"))).isEqualTo(grey);
        assertThat(browser.evaluate("scrollY > 0 && document.getElementById('stale').getBoundingClientRect().top"))
                .as("the banner is in view on a scrolled page")
                .isEqualTo("0");
        assertLegible("stale");
    }

    /** The browser holds every request, and its clock skips ahead. */
    private void becomesStaleByItselfWhenRequestsHang() {
        browser.send("Fetch.enable", Map.of());
        browser.send("Emulation.setVirtualTimePolicy", Map.of("policy", "advance", "budget", 30_000));
        eventually(() -> assertThat(browser.text("#stale")).contains("Stale since", "does not answer"));
    }

    /** Refreshes as a return to the tab does, so as not to wait for the timer. */
    private void refreshUntil(String selector, String text) {
        eventually(() -> {
            assertThat(browser.evaluate("document.dispatchEvent(new Event('visibilitychange'))"))
                    .isEqualTo("true");
            assertThat(browser.text(selector)).contains(text);
        });
    }

    private void assertLegible(String scene) throws IOException {
        String check = IOUtils.resourceToString("/dev/recordferry/app/monitor/legibility.js", UTF_8);
        for (int width : List.of(1280, 800, 390)) {
            for (String scheme : List.of("dark", "light")) {
                browser.emulate(width, scheme);
                String name = "status-page-" + scene + "-" + width + "-" + scheme;
                if (Boolean.getBoolean("recordferry.screenshots")) {
                    browser.screenshot(Path.of("target", name + ".png"));
                }
                assertThat(browser.evaluate(check)).as(name).matches("0 faults in \\d{2,} measured");
            }
        }
    }
}
