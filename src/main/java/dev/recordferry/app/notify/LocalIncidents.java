package dev.recordferry.app.notify;

import dev.recordferry.model.Digest;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.codec.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The incidents that no run log holds, such as a follower's, or an importer's whose target is down. Each is a small file
 * for the next process on this host. Losing one costs a repeated message, or the recovery.
 */
final class LocalIncidents {
    private final Path folder;
    private final String scope;

    /** Those whose files could not be written. */
    private final Map<String, Incident> unsaved = new ConcurrentHashMap<>();

    /** @param scope tells these settings from others that use the folder; only its digest is stored */
    LocalIncidents(Path folder, String scope) {
        this.folder = folder;
        this.scope = scope;
    }

    Optional<Incident> find(String part) {
        Optional<Incident> inMemory = Optional.ofNullable(unsaved.get(part));
        if (inMemory.isPresent() || !Files.isRegularFile(file(part), LinkOption.NOFOLLOW_LINKS)) {
            return inMemory;
        }
        try {
            return Optional.of(Json.read(Files.readAllBytes(file(part)), Incident.class));
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    void save(String part, Incident incident, Report report) {
        try {
            Path written = Files.createTempFile(folder, "recordferry-notified-", ".new");
            try {
                Files.writeString(written, Json.write(incident));
                Files.move(written, file(part), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(written);
            }
            unsaved.remove(part);
        } catch (IOException e) {
            unsaved.put(part, incident);
            report.detail("Cannot write in " + folder + ", so the next process may post this failure again.");
        }
    }

    void remove(String part, Report report) {
        unsaved.remove(part);
        try {
            Files.deleteIfExists(file(part));
        } catch (IOException e) {
            report.error("Cannot delete " + file(part) + ". Delete it, or the recovery is posted again.");
        }
    }

    private Path file(String part) {
        return folder.resolve("recordferry-notified-" + Digest.of(scope + "\n" + part));
    }
}
