package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.storage.Storage;
import dev.recordferry.storage.Storages;
import dev.recordferry.stream.ManifestReader.StoredRun;
import dev.recordferry.stream.codec.Checksums;
import dev.recordferry.stream.codec.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads and publishes the numbered runs under one path prefix. */
public final class Runs {
    /** What a manifest's own file tells, without the shared files. */
    public record Overview(
            String stream,
            long run,
            Instant began,
            boolean full,
            List<TableRun.Change> changes,
            @Nullable Instant unchangedUntil,
            Manifest.@Nullable Summary summary) {}

    private final Storage storage;

    /** What {@link #newest} last returned. The next run is stored as its difference from that one. */
    private volatile @Nullable StoredRun lastNewest;

    public Runs(Storage storage) {
        this.storage = storage;
    }

    public Storage storage() {
        return storage;
    }

    /** Does no I/O. */
    public static Runs of(PipelineSettings pipeline) {
        Storage storage = Storages.open(pipeline.storage(), pipeline.pathPrefix());
        EncryptionKeys keys = pipeline.encryptionKeys();
        return new Runs(keys.all().isEmpty() ? storage : new EncryptedStorage(storage, new Envelope(keys)));
    }

    /** Loads what reading a run needs, ahead of its first use. */
    public static void preload() {
        Json.prepare(Heartbeat.class, Manifest.class, ManifestFile.Parts.class, SharedFile.Contents.class);
        Checksums.start();
    }

    /** Empty if that run does not exist yet, or has expired. */
    public Optional<Manifest> manifest(long run) {
        return reader().read(run).map(StoredRun::manifest);
    }

    /** As {@link #manifest}, but with one small read. */
    public Optional<Overview> overview(long run) {
        return manifestBytes(run).map(bytes -> {
            ManifestFile file = ManifestFile.read(bytes, run, locate(run));
            Manifest header = file.header();
            return new Overview(
                    header.stream(),
                    run,
                    header.exportTime(),
                    header.full(),
                    file.changes(),
                    header.unchangedUntil(),
                    header.summary());
        });
    }

    /** Whether an object was fetched but is damaged or needs another key, as opposed to a failure of the storage. */
    public static boolean isUnreadable(FerryException failure) {
        return failure instanceof DamagedObjectException || failure.getCause() instanceof Envelope.UnknownKey;
    }

    /** Empty if the manifest is damaged. */
    public static <T> Optional<T> ifReadable(Supplier<Optional<T>> reading) {
        try {
            return reading.get();
        } catch (DamagedObjectException damaged) {
            return Optional.empty();
        }
    }

    /**
     * The runs before this one, newest first.
     *
     * @param expectedOldest how far back to fetch ahead. The walk may end sooner or later.
     */
    public EarlierRuns before(Manifest manifest, long expectedOldest) {
        return new EarlierRuns(this, readerNear(manifest), manifest, expectedOldest);
    }

    ManifestReader reader() {
        return new ManifestReader(storage, List.of());
    }

    /** A reader that need not fetch again what it took to read this run. */
    ManifestReader readerNear(Manifest manifest) {
        return new ManifestReader(storage, sharedFilesOf(manifest.attempt()).orElse(List.of()));
    }

    private Optional<List<SharedFile>> sharedFilesOf(@Nullable String attempt) {
        return Optional.ofNullable(lastNewest)
                .filter(run -> run.manifest().attempt().equals(attempt))
                .map(StoredRun::shared);
    }

    /**
     * The newest run. The search starts at the heartbeat's run, which avoids listing a week of runs at every poll.
     *
     * @throws DamagedObjectException if the heartbeat's run is missing, and no later one exists
     */
    public Optional<Manifest> newest() {
        long hint = heartbeat().map(Heartbeat::run).orElse(0L);
        long run = hint;
        Optional<byte[]> bytes = run == 0 ? Optional.empty() : manifestBytes(run);
        while (bytes.isEmpty()) {
            run = lastNumber();
            if (run < hint) {
                throw new DamagedObjectException("The manifest " + locate(hint) + " is missing.", null);
            }
            if (run == 0) {
                return Optional.empty();
            }
            bytes = manifestBytes(run);
            hint = run + 1;
        }
        for (Optional<byte[]> next = manifestBytes(run + 1); next.isPresent(); next = manifestBytes(run + 1)) {
            bytes = next;
            run++;
        }
        ManifestReader reader = reader();
        Optional<StoredRun> stored = reader.assemble(reader.parse(bytes.get(), run));
        lastNewest = stored.orElse(null);
        // A run that has just expired has a successor.
        return stored.map(StoredRun::manifest).or(this::newest);
    }

    /** The highest number that a run ever had here, however damaged the stream is; 0 if there was none. */
    public long highestNumber() {
        return Math.max(lastNumber(), heartbeat().map(Heartbeat::run).orElse(0L));
    }

    /** The numbers of the runs that exist, in order. */
    public List<Long> numbers() {
        List<Long> numbers = new ArrayList<>();
        forEachNumber(numbers::add);
        Collections.sort(numbers);
        return numbers;
    }

    /** In no particular order. */
    private void forEachNumber(LongConsumer action) {
        storage.scan(ObjectNames.RUNS, name -> {
            ObjectNames.runOf(name).ifPresent(action::accept);
            return true;
        });
    }

    /** The commit point of an export. Returns false if a concurrent exporter published this run number first. */
    public boolean publish(Manifest manifest) {
        byte[] bytes = new ManifestWriter(storage).prepare(manifest, inheritedBy(manifest));
        // A number is free again once its run has expired. A slow concurrent exporter must not reuse it.
        return heartbeat().filter(beat -> beat.run() >= manifest.run()).isEmpty()
                && storage.putIfAbsent(ObjectNames.manifest(manifest.run()), bytes);
    }

    /** A full run depends on no earlier file, so none outlives a change of masks or of the encryption key. */
    private List<SharedFile> inheritedBy(Manifest manifest) {
        if (manifest.full() || manifest.run() == manifest.firstRun()) {
            return List.of();
        }
        return sharedFilesOf(manifest.previous())
                .or(() -> reader().read(manifest.run() - 1)
                        .filter(run -> run.manifest().attempt().equals(manifest.previous()))
                        .map(StoredRun::shared))
                .orElse(List.of());
    }

    /** Empty if it is missing or unreadable. Every export rewrites it. */
    public Optional<Heartbeat> heartbeat() {
        try {
            Optional<byte[]> bytes = storage.read(ObjectNames.HEARTBEAT);
            return bytes.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Json.read(bytes.get(), Heartbeat.class))
                            .filter(beat -> beat.stream() != null && beat.time() != null);
        } catch (IOException | DamagedObjectException damaged) {
            return Optional.empty();
        }
    }

    /** Does nothing if a concurrent exporter has meanwhile written one for a later run. */
    public void writeHeartbeat(Heartbeat heartbeat) {
        if (heartbeat().filter(other -> other.run() > heartbeat.run()).isEmpty()) {
            storage.put(ObjectNames.HEARTBEAT, (Json.write(heartbeat) + "\n").getBytes(UTF_8));
        }
    }

    /** The heartbeat, if it was written while this run was the newest. */
    public Optional<Heartbeat> heartbeatOf(String stream, long run) {
        return heartbeat().filter(beat -> beat.stream().equals(stream) && beat.run() == run);
    }

    /** The latest time at which the source was known to match this run. The next run takes it over from the heartbeat. */
    public Instant lastConfirmedAt(String stream, long run, Instant runTime) {
        return heartbeatOf(stream, run)
                .map(Heartbeat::time)
                .or(() -> ifReadable(() -> overview(run + 1))
                        .filter(next -> next.stream().equals(stream))
                        .map(Overview::unchangedUntil))
                .filter(runTime::isBefore)
                .orElse(runTime);
    }

    /** Writes an object and deletes it again, to test that an export could. */
    public void requireWritable() {
        String name = "check-" + ObjectNames.newAttempt();
        storage.putIfAbsent(name, new byte[] {'\n'});
        storage.delete(name);
    }

    public String locate(long run) {
        return storage.locate(ObjectNames.manifest(run));
    }

    private long lastNumber() {
        LongAccumulator highest = new LongAccumulator(Math::max, 0);
        forEachNumber(highest::accumulate);
        return highest.get();
    }

    Optional<byte[]> manifestBytes(long run) {
        return storage.read(ObjectNames.manifest(run));
    }
}
