package dev.recordferry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.StorageSettings;
import dev.recordferry.model.FerryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every storage promises. */
abstract class StorageContract {
    @TempDir
    Path work;

    Storage storage;
    private StorageSettings settings;
    private final List<Storage> opened = new ArrayList<>();

    /** A place that holds nothing yet. */
    abstract StorageSettings newPlace();

    @BeforeEach
    void openStorage() {
        settings = newPlace();
        storage = open("shop");
    }

    @AfterEach
    void closeStorages() {
        opened.forEach(Storage::close);
    }

    Storage open(String prefix) {
        Storage another = Storages.open(settings, prefix);
        opened.add(another);
        return another;
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static byte[] noise(int size) {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        return content;
    }

    static <T> List<T> race(int rivals, IntFunction<T> rival) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(rivals);
        try {
            CyclicBarrier start = new CyclicBarrier(rivals);
            List<Callable<T>> tasks = IntStream.range(0, rivals)
                    .<Callable<T>>mapToObj(number -> () -> {
                        start.await();
                        return rival.apply(number);
                    })
                    .toList();
            List<T> outcomes = new ArrayList<>();
            for (Future<T> outcome : threads.invokeAll(tasks)) {
                outcomes.add(outcome.get());
            }
            return outcomes;
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void aNewPlaceIsEmpty() {
        storage.delete("runs/1");

        assertThat(storage.list("")).isEmpty();
        assertThat(storage.list("runs/")).isEmpty();
        assertThat(storage.read("runs/1")).isEmpty();
        assertThat(storage.fetch("runs/1", work.resolve("copy"))).isFalse();
        assertThat(work.resolve("copy")).doesNotExist();
    }

    @Test
    void putReplaces() {
        storage.put("heartbeat", bytes("the longer first"));
        storage.put("heartbeat", bytes("second"));

        assertThat(storage.read("heartbeat")).contains(bytes("second"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3_000_000})
    void aFileIsTakenAndComesBackTheSame(int size) throws IOException {
        Path file = Files.write(work.resolve("part"), noise(size));

        storage.put("data/1/part.jsonl.zst", file);

        assertThat(file).doesNotExist();
        assertThat(storage.fetch("data/1/part.jsonl.zst", work.resolve("copy"))).isTrue();
        assertThat(Files.readAllBytes(work.resolve("copy"))).isEqualTo(noise(size));
    }

    @Test
    void aMissingFileIsAnErrorAndStoresNothing() {
        assertThatThrownBy(() -> storage.put("data/1", work.resolve("lost")))
                .isInstanceOf(FerryException.class)
                .hasMessageContaining("lost does not exist");
        assertThat(storage.list("")).isEmpty();
    }

    @Test
    void aFetchedCopyOutlivesItsObject() {
        storage.put("data/1", bytes("first"));
        storage.fetch("data/1", work.resolve("copy"));

        storage.put("data/1", bytes("second"));
        storage.delete("data/1");

        assertThat(work.resolve("copy")).hasContent("first");
        assertThat(storage.read("data/1")).isEmpty();
    }

    @Test
    void fetchNeitherOverwritesNorBlamesTheObjectForABadCopy() throws IOException {
        storage.put("data/1", bytes("theirs"));
        Path taken = Files.writeString(work.resolve("taken"), "mine");

        assertThatThrownBy(() -> storage.fetch("data/1", taken)).hasMessageContaining("already exists");
        assertThatThrownBy(() -> storage.fetch("data/1", work.resolve("no/copy")))
                .hasMessageContaining("does not exist");
        assertThat(taken).hasContent("mine");
    }

    @Test
    void listGivesFullSortedNamesOfOneFolder() {
        List.of("runs/2", "runs/10", "runs/a/b", "runs2/1", "heartbeat")
                .forEach(name -> storage.put(name, bytes(name)));

        assertThat(storage.list("runs/")).containsExactly("runs/10", "runs/2", "runs/a/b");
        assertThat(storage.list("runs")).isEqualTo(storage.list("runs/"));
        assertThat(storage.list("")).containsExactly("heartbeat", "runs/10", "runs/2", "runs/a/b", "runs2/1");
    }

    @Test
    void aPrefixNeverSeesItsNeighbour() {
        open("shop2").put("runs/1", bytes("theirs"));
        storage.put("runs/2", bytes("ours"));

        assertThat(storage.list("")).containsExactly("runs/2");
        assertThat(open("").list("")).containsExactly("shop/runs/2", "shop2/runs/1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b+c", "100%2F", "a&b=c#d", "..a", "${body}"})
    void namesStayText(String name) {
        storage.put("data/" + name, bytes(name));

        assertThat(storage.list("data/")).containsExactly("data/" + name);
        assertThat(storage.read("data/" + name)).contains(bytes(name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", "../shop2/x", "a/../../x", "/x", "/", "a\\b", "a//b", "./a", "a\nb"})
    void namesThatCouldLeaveThePrefixAreRefused(String name) {
        List<ThrowingCallable> uses = List.of(
                () -> storage.put(name, bytes("x")),
                () -> storage.put(name, work.resolve("part")),
                () -> storage.putIfAbsent(name, bytes("x")),
                () -> storage.read(name),
                () -> storage.fetch(name, work.resolve("copy")),
                () -> storage.list(name),
                () -> storage.delete(name),
                () -> open(name));

        uses.forEach(use ->
                assertThatThrownBy(use).isInstanceOf(FerryException.class).hasMessageContaining("could leave"));
        assertThat(open("").list("")).isEmpty();
    }

    @Test
    void putIfAbsentKeepsTheFirstContent() {
        assertThat(storage.putIfAbsent("runs/1", bytes("first"))).isTrue();
        assertThat(storage.putIfAbsent("runs/1", bytes("other"))).isFalse();
        assertThat(storage.putIfAbsent("runs/1", bytes("first"))).isTrue();

        assertThat(storage.read("runs/1")).contains(bytes("first"));
        assertThat(storage.list("")).containsExactly("runs/1");
    }

    @Test
    void ofManyRivalsExactlyOneWins() throws Exception {
        List<Storage> rivals = List.of(storage, open("shop"), open("shop"), open("shop"));
        for (int run = 0; run < 5; run++) {
            String name = "runs/" + run;

            List<Boolean> won = race(16, rival -> rivals.get(rival % 4).putIfAbsent(name, bytes("rival " + rival)));

            assertThat(won).containsOnlyOnce(true);
            assertThat(storage.read(name)).contains(bytes("rival " + won.indexOf(true)));
        }
    }

    @Test
    void aListCanStopAtItsFirstNames() {
        List.of("data/3/a", "data/1/b", "data/2/a", "data/1/a").forEach(name -> storage.put(name, new byte[1]));
        assertThat(storage.list("data/", 3)).containsExactly("data/1/a", "data/1/b", "data/2/a");
    }
}
