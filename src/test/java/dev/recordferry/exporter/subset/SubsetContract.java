package dev.recordferry.exporter.subset;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.Sample;
import dev.recordferry.config.subset.SubsetGraph;
import dev.recordferry.database.KeyLookup;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.testing.Seed;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

/** Exactly the rows of a subset travel, whichever way they are found. */
abstract class SubsetContract extends SyncTest {
    private static final Costs ALWAYS_PROBE = new Costs(0, 0, 1, Integer.MAX_VALUE);
    private static final Costs NEVER_PROBE = new Costs(0, Long.MAX_VALUE / 1024, 0, 0);

    private final Map<String, String> settings = new TreeMap<>();
    private final AtomicInteger scans = new AtomicInteger();
    private final AtomicInteger probes = new AtomicInteger();

    /** A type of strings that ignores case. */
    protected abstract String caseless();

    /** A FROM item with a column {@code n} from one to this number. */
    protected abstract String numbers(int count);

    /** Brings the estimates of these tables up to date. */
    protected void analyze(String tables) {}

    /** Creates a user with the source's password, and returns the name. */
    protected String createUser() {
        String user = "reader_" + Long.toHexString(System.nanoTime());
        source.run("CREATE USER %s PASSWORD '%s'".formatted(user, source.password()));
        return user;
    }

    /** Whether a user with no privilege on a table cannot see its foreign keys. */
    protected boolean hidesKeys() {
        return false;
    }

    protected void set(String key, String value) {
        settings.put(key, value);
        sync.exporter("tables." + key, value);
    }

    @RepeatedTest(2)
    void randomGraphsFollowTheNaiveClosureThroughChanges(RepetitionInfo repetition) {
        RandomGraph graph = new RandomGraph(
                new Random(new SplittableRandom(Seed.VALUE * 31 + repetition.getCurrentRepetition()).nextLong()));
        String definitions = graph.definitions(caseless());
        source.run(definitions);
        graph.settings().forEach(this::set);
        for (int round = 0; round < 3; round++) {
            source.run(graph.change());
            Map<String, List<Integer>> expected = graph.closure();
            assertSubset(expected);
            sync.ferry();
            expected.forEach((table, ids) -> assertThat(ids(table))
                    .as("%s with %s in %s", table, settings, definitions)
                    .isEqualTo(ids));
        }
        sync.command("verify").succeeded();
    }

    @Test
    void valuesThatAreEqualReferToEachOtherHoweverTheyAreSpelled() {
        source.run("""
                CREATE TABLE parent (id int PRIMARY KEY, amount decimal(9, 2) UNIQUE, padded char(5) UNIQUE, name %1$s UNIQUE);
                CREATE TABLE by_amount (id int PRIMARY KEY, amount decimal(9, 1)); CREATE INDEX a ON by_amount (amount);
                CREATE TABLE by_padded (id int PRIMARY KEY, padded char(8)); CREATE INDEX b ON by_padded (padded);
                CREATE TABLE by_name (id int PRIMARY KEY, name %1$s); CREATE INDEX c ON by_name (name);
                CREATE TABLE by_text (id int PRIMARY KEY, about varchar(40)); CREATE INDEX d ON by_text (about);
                CREATE TABLE by_wide (id int PRIMARY KEY, about bigint); CREATE INDEX e ON by_wide (about);
                INSERT INTO parent VALUES (1, 2, 'a''b', 'Ann?{}'), (2, 3, 'c', 'Bo'), (3, 4, 'd', 'Cy');
                INSERT INTO by_amount VALUES (1, 2), (2, 3), (3, 2.5); INSERT INTO by_padded VALUES (1, 'a''b'), (2, 'c'), (3, 'toolong');
                INSERT INTO by_name VALUES (1, 'ANN?{}'), (2, 'BO'), (3, 'none'); INSERT INTO by_text VALUES (1, '01'), (2, '2'), (3, '3 dwarfs'), (4, '2.6'), (5, '99999999999999999999999');
                INSERT INTO by_wide VALUES (1, 1), (2, 2), (3, 4294967299)""".formatted(caseless()));
        Map<String, String> references = Map.of("by_amount", "amount", "by_padded", "padded", "by_name", "name");
        set("by_text.references.parent", "about");
        set("by_wide.references.parent", "about");
        references.forEach((table, column) -> source.run(
                "CREATE TABLE %1$s_key (id int, %2$s %3$s PRIMARY KEY); INSERT INTO %1$s_key SELECT id, %2$s FROM parent"
                        .formatted(
                                table,
                                column,
                                Map.of("amount", "decimal(9, 2)", "padded", "char(5)", "name", caseless())
                                        .get(column))));
        references.forEach((table, column) -> set(table + ".references." + table + "_key", column));
        Map<String, String> parents = new HashMap<>(Map.of("by_text", "parent", "by_wide", "parent"));
        references.keySet().forEach(table -> parents.put(table, table + "_key"));

        parents.values().forEach(parent -> set(parent + ".subset", "id = 1"));
        parents.keySet().forEach(child -> assertSubset(Map.of(child, List.of(1))));

        parents.values().forEach(parent -> set(parent + ".subset", "needed"));
        parents.keySet().forEach(child -> set(child + ".subset", "id > 1"));
        parents.values().forEach(parent -> assertSubset(Map.of(parent, List.of(2))));
    }

    @Test
    void tablesNeedNeitherKeysNorIndexes() {
        source.run("""
                CREATE TABLE tag (id int, name %1$s); CREATE TABLE post (id int, tag %1$s); CREATE TABLE hit (id int);
                INSERT INTO tag VALUES (1, 'Red'), (2, 'Tan'); INSERT INTO post VALUES (1, 'RED'), (1, 'RED'), (2, 'tan'), (3, NULL);
                INSERT INTO hit SELECT MOD(n, 40) FROM %2$s""".formatted(caseless(), numbers(80)));
        set("tag.key", "name");
        set("tag.subset", "id = 1");
        set("post.references.tag", "tag");
        set("hit.subset", "50%");

        sync.ferry();

        assertThat(ids("tag")).containsExactly(1);
        assertThat(ids("post")).containsExactly(1, 1);
        assertThat(target.rows("SELECT count(*) FROM hit GROUP BY id"))
                .hasSizeBetween(10, 30)
                .containsOnly("2");
    }

    @Test
    void aPercentageIsAFixedHashOfTheUnmaskedKey() {
        source.run("CREATE TABLE person (id int PRIMARY KEY); INSERT INTO person SELECT n FROM " + numbers(2000));
        set("person.subset", "5%");
        List<Integer> five = compute(Costs.USUAL).get("person");
        assertThat(five).hasSizeBetween(70, 130).startsWith(7, 14, 25, 37, 52);

        set("person.subset", "10%");
        sync.ferry();
        assertThat(ids("person")).hasSizeBetween(160, 240).containsAll(five);
        sync.export();
        assertThat(sync.sent()).isEmpty();

        set("person.subset", "5%");
        sync.ferry();
        assertThat(ids("person")).isEqualTo(five);
    }

    @Test
    void fewRowsAreProbedForAndManyAreScannedOnce() {
        source.run("""
                CREATE TABLE customer (id int PRIMARY KEY); INSERT INTO customer SELECT n FROM %1$s;
                CREATE TABLE visit (id int, customer int); INSERT INTO visit SELECT n, n FROM %1$s;
                CREATE INDEX by_customer ON visit (customer)""".formatted(numbers(3000)));
        analyze("customer, visit");
        set("visit.references.customer", "customer");

        set("customer.subset", "id < 3");
        assertThat(compute(Costs.USUAL)).containsEntry("visit", List.of(1, 2));
        assertThat(List.of(scans.get(), probes.get()))
                .as("the root's condition, and three probes")
                .containsExactly(1, 3);

        set("customer.subset", "id > 3");
        assertThat(compute(Costs.USUAL).get("visit")).hasSize(2997);
        assertThat(List.of(scans.get(), probes.get()))
                .as("the links and the rows of each")
                .containsExactly(4, 0);
        assertThat(compute(ALWAYS_PROBE).get("visit")).hasSize(2997);
    }

    @Test
    void aLongChainTakesFewStatementsInEitherDirection() {
        int length = 5_000;
        source.run("""
                CREATE TABLE thread (id int PRIMARY KEY); INSERT INTO thread VALUES (1), (2);
                CREATE TABLE post (id int PRIMARY KEY, previous int, thread int);
                INSERT INTO post SELECT n, n - 1, CASE n WHEN 11 THEN 1 WHEN %d THEN 2 END FROM %s""".formatted(length, numbers(length)));
        set("post.references.post", "previous");
        set("post.references.thread", "thread");
        for (String index : List.of("", "CREATE INDEX by_previous ON post (previous)")) {
            if (!index.isEmpty()) {
                source.run(index);
            }
            for (int thread = 1; thread <= 2; thread++) {
                set("thread.subset", "id = " + thread);
                assertThat(compute(Costs.USUAL).get("post")).hasSize(length);
                assertThat(scans.get()).isLessThanOrEqualTo(4);
                assertThat(probes.get()).isLessThan(20);
            }
        }
    }

    @Test
    void masksAndRowGroupsApplyAndOtherRowsReachNoFile() {
        source.run("""
                CREATE TABLE customer (id int PRIMARY KEY, email varchar(40) UNIQUE, staff int);
                CREATE TABLE visit (id int, email varchar(40), page varchar(20), FOREIGN KEY (email) REFERENCES customer (email));
                CREATE TABLE remark (id int PRIMARY KEY, customer int, FOREIGN KEY (customer) REFERENCES customer (id));
                INSERT INTO customer VALUES (1, 'ann@example.org', 0), (2, 'bo@example.org', 1), (3, 'canary@example.org', 1);
                INSERT INTO visit VALUES (1, 'ann@example.org', 'home'), (1, 'ann@example.org', 'home'), (2, 'bo@example.org', 'cart'), (3, 'canary@example.org', 'canary');
                INSERT INTO remark VALUES (1, 1), (3, 3)""");
        set("customer.subset", "id < 3");
        sync.exporter("maskSecret", "a secret that is long enough for a test")
                .exporter("mask.customer.email", "email")
                .exporter("mask.remark.customer", "null")
                .exporter("tables.visit.rows.home", "page = 'home'")
                .exporter("mask.visit.page@home", "null")
                .exporter("mask.*.*", "keep");

        assertThat(sync.export("--dry-run").output()).doesNotContain("canary");
        sync.ferry();

        assertThat(target.rows("SELECT c.id, v.page FROM visit v JOIN customer c ON c.email = v.email"))
                .containsExactlyInAnyOrder("1|null", "1|null", "2|cart");
        assertThat(target.rows("SELECT id, customer FROM remark")).containsExactly("1|null");
        assertThat(sync.files().stream().map(Sync::text))
                .noneMatch(text -> text.contains("canary") || text.contains("ann@"));

        sync.exporter("subsetMaxRows", 3);
        sync.refuses("export", "subsetMaxRows");
    }

    @Test
    void aChangeInOneTableOrInTheSettingsMovesOtherTablesRows() {
        source.run("""
                CREATE TABLE country (id int PRIMARY KEY); CREATE TABLE customer (id int PRIMARY KEY, beta int);
                CREATE TABLE sale (id int PRIMARY KEY, customer int, FOREIGN KEY (customer) REFERENCES customer (id));
                INSERT INTO customer VALUES (1, 1), (2, 0); INSERT INTO sale VALUES (10, 1), (20, 2)""");
        sync.ferryAndCompare();
        set("customer.subset", "beta = 1");
        sync.ferry();
        assertThat(ids("sale")).containsExactly(10);

        source.run("UPDATE customer SET beta = 1 - beta; INSERT INTO country VALUES (1)");
        sync.ferry();
        assertThat(ids("sale")).containsExactly(20);
        sync.assertSame("country");

        sync.export("--full");
        sync.importRuns("--resync");
        assertThat(ids("sale")).containsExactly(20);

        sync.exporter("tables.customer.subset", null);
        sync.ferryAndCompare();
    }

    @Test
    void anExcludedTableDoesNotLetTheTablesBelowItTravelWhole() {
        source.run("""
                CREATE TABLE customer (id int PRIMARY KEY); CREATE TABLE brand (id int PRIMARY KEY);
                CREATE TABLE sale (id int PRIMARY KEY, customer int, FOREIGN KEY (customer) REFERENCES customer (id));
                CREATE TABLE parcel (id int PRIMARY KEY, sale int, FOREIGN KEY (sale) REFERENCES sale (id));
                CREATE TABLE item (id int PRIMARY KEY, parcel int, giver int,
                  FOREIGN KEY (parcel) REFERENCES parcel (id), FOREIGN KEY (giver) REFERENCES customer (id));
                CREATE TABLE line (id int PRIMARY KEY, parcel int, FOREIGN KEY (parcel) REFERENCES parcel (id));
                CREATE TABLE refund (id int PRIMARY KEY, customer int, line int,
                  FOREIGN KEY (customer) REFERENCES customer (id), FOREIGN KEY (line) REFERENCES line (id));
                CREATE TABLE product (id int PRIMARY KEY, brand int, FOREIGN KEY (brand) REFERENCES brand (id));
                CREATE TABLE ticket (id int PRIMARY KEY, customer int); CREATE TABLE reply (id int PRIMARY KEY, ticket int);
                INSERT INTO customer VALUES (1), (2); INSERT INTO brand VALUES (1); INSERT INTO product VALUES (1, 1);
                INSERT INTO sale VALUES (1, 1), (2, 2); INSERT INTO parcel VALUES (1, 1), (2, 2);
                INSERT INTO item VALUES (1, 1, 1), (2, 2, 2); INSERT INTO line VALUES (1, 1), (2, 1), (3, 2);
                INSERT INTO refund VALUES (1, 1, 2); INSERT INTO ticket VALUES (1, 2); INSERT INTO reply VALUES (1, 1)""");
        sync.exporter("excludedTypes", "sale*, parcel*, brand*, ticket");
        set("customer.subset", "id = 1");
        set("ticket.references.customer", "customer");
        set("reply.references.ticket", "ticket");

        sync.export("--dry-run").says("none chosen by line.parcel -> parcel, which is below a root but not exported");
        sync.ferry();
        assertThat(Stream.of("line", "item", "reply", "product").map(this::ids))
                .containsExactly(List.of(2), List.of(1), List.of(), List.of(1));

        String user = createUser();
        Stream.of("customer", "item", "line", "refund", "product", "ticket", "reply")
                .forEach(table -> source.run("GRANT SELECT ON " + table + " TO " + user));
        sync.set("databases.source.user", user).exporter("capture", "scan");
        String report = sync.export("--dry-run").output();
        assertThat(report).containsPattern("line +1 of 3 rows").containsPattern("reply +0 of 1 row");
        if (hidesKeys()) {
            assertThat(report).containsPattern("product +0 of 1 row").contains("Set tables.product.subset to all");
            Stream.of("sale", "parcel", "brand")
                    .forEach(table -> source.run("GRANT REFERENCES ON " + table + " TO " + user));
            report = sync.export("--dry-run").output();
        }
        assertThat(report).containsPattern("product +copied whole").containsPattern("line +1 of 3 rows");

        set("line.subset", "all");
        assertThat(sync.export("--dry-run").output()).containsPattern("line +copied whole");
    }

    protected List<Integer> ids(String table) {
        return target.rows("SELECT id FROM " + table + " ORDER BY id").stream()
                .map(Integer::valueOf)
                .toList();
    }

    /** These tables have these ids in the subset, whether the rows are probed for, scanned for, or both. */
    protected void assertSubset(Map<String, List<Integer>> expected) {
        for (Costs costs : List.of(ALWAYS_PROBE, NEVER_PROBE, new Costs(0, 0, 1, 1))) {
            assertThat(compute(costs)).as("%s with %s", costs, settings).containsAllEntriesOf(expected);
        }
    }

    /** The first column of each table's travelling rows, in order. */
    private Map<String, List<Integer>> compute(Costs costs) {
        scans.set(0);
        probes.set(0);
        ExporterSettings exporter = new Sample(sync.folder)
                .exporter(settings.entrySet().stream()
                        .map(setting -> Sample.EXPORTER + "tables." + setting.getKey() + "=" + setting.getValue())
                        .toArray(String[]::new));
        try (Scratch scratch = new Scratch();
                Snapshot snapshot = source.asProductDatabase("source")
                        .snapshot(all -> all.stream().map(TableListing::name).collect(toSet()))) {
            Catalog catalog = snapshot.catalog();
            Map<TableName, String> where = new HashMap<>();
            exporter.where().resolve(catalog.listings()).forEach((table, line) -> where.put(table, line.value()));
            Subset subset = new Subset(
                    new Source(counting(Snapshot.class, snapshot), catalog, where, scratch, costs),
                    SubsetGraph.of(exporter.subset(), catalog.listings(), catalog, Set.of(), snapshot::outline));
            Map<String, List<Integer>> found = new TreeMap<>();
            for (Table table : catalog.tables()) {
                List<Integer> ids = new ArrayList<>();
                subset.slices(table, where.get(table.name()), List.of())
                        .forEach(slice -> slice.rows()
                                .get()
                                .forEach(line -> ids.add(
                                        Integer.valueOf(Lines.split(line).get(0)))));
                Collections.sort(ids);
                found.put(table.name().name(), ids);
                if (subset.limits(table.name())) {
                    assertThat(subset.counts().tables().get(table.name()).rows())
                            .isEqualTo(ids.size());
                }
            }
            snapshot.verifyConsistent();
            return found;
        }
    }

    /** The real snapshot or its lookup, with its scans and probes counted. */
    private <T> T counting(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object result = method.invoke(real, arguments);
                    if (method.getName().equals("find")) {
                        probes.incrementAndGet();
                    } else if (method.getName().equals("slices") && arguments.length == 3) {
                        scans.incrementAndGet();
                    }
                    return result instanceof KeyLookup lookup ? counting(KeyLookup.class, lookup) : result;
                }));
    }
}
