package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.TableRun.Change;
import dev.recordferry.stream.codec.Checksums;
import dev.recordferry.stream.codec.Json;
import dev.recordferry.stream.codec.JsonPatch;
import dev.recordferry.stream.codec.Records;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * A manifest as it is stored: JSON whose last member is a checksum of everything before it.
 *
 * @param header in format 1 the whole manifest; later without the members of {@link SharedFile.Contents}
 * @param size in bytes
 * @param location where the bytes came from, for messages
 */
record ManifestFile(Manifest header, Parts parts, int size, String location) {
    private static final String MEMBER = ",\"checksum\":\"";
    private static final int TRAILER = MEMBER.length() + 64 + "\"}\n".length();

    /**
     * The members that format 2 has in place of the contents.
     *
     * @param patch what differs from the last shared file
     */
    record Parts(
            List<Change> changes,
            List<SharedFile.Reference> shared,
            @Nullable JsonNode patch) {}

    static byte[] write(Manifest manifest, List<SharedFile.Reference> shared, @Nullable JsonNode patch) {
        Map<String, @Nullable Object> members = Records.components(manifest);
        members.keySet()
                .removeAll(Records.components(SharedFile.Contents.of(manifest)).keySet());
        members.putAll(Records.components(new Parts(changesOf(manifest), shared, patch)));
        members.values().removeIf(value -> value == null || List.of().equals(value));
        String json = Json.write(members);
        byte[] body = json.substring(0, json.length() - 1).getBytes(UTF_8);
        return ArrayUtils.addAll(body, trailer(body, body.length));
    }

    private static List<Change> changesOf(Manifest manifest) {
        return manifest.tables().stream()
                .filter(TableRun::changed)
                .map(table -> new Change(table.table(), table.mode(), table.files()))
                .toList();
    }

    static ManifestFile read(byte[] bytes, long run, String location) {
        if (Envelope.isEncrypted(bytes)) {
            // Not reported as damage, or a restart would continue unencrypted when the key was merely forgotten.
            throw new FerryException(
                    "The manifest " + location + " is encrypted",
                    "Set encryptionKey to the stream's key. To do without encryption, use a new pathPrefix.");
        }
        int format = Json.formatOf(bytes);
        if (format > Manifest.FORMAT) {
            throw new FerryException(
                    "The manifest " + location + " is in format " + format
                            + ", and this RecordFerry reads up to format " + Manifest.FORMAT,
                    "Upgrade it to the exporter's version or a newer one.");
        }
        Manifest manifest;
        Parts parts;
        try {
            manifest = Json.read(bytes, Manifest.class);
            parts = format == 1 ? new Parts(List.of(), List.of(), null) : Json.read(bytes, Parts.class);
        } catch (IOException e) {
            throw damaged(location, "it is not the JSON of a manifest", e);
        }
        Optional<String> foreign = foreignFile(Stream.concat(fileNames(manifest.tables()), fileNames(parts)));
        if (!intact(bytes)) {
            String also = foreign.map(", and "::concat).orElse("");
            throw damaged(location, "its checksum does not match" + also, null);
        }
        if (foreign.isPresent()) {
            throw damaged(location, foreign.get(), null);
        }
        if (manifest.run() != run) {
            throw damaged(location, "it describes run " + manifest.run(), null);
        }
        if (parts.shared().isEmpty() && manifest.catalog() == null) {
            throw damaged(location, "it has no catalog", null);
        }
        return new ManifestFile(manifest, parts, bytes.length, location);
    }

    /** In either format. */
    List<Change> changes() {
        return shared().isEmpty() ? changesOf(header) : parts.changes();
    }

    long run() {
        return header.run();
    }

    List<SharedFile.Reference> shared() {
        return parts.shared();
    }

    /** The whole manifest, given the files that {@link #shared} names. */
    Manifest manifest(List<SharedFile> files) {
        if (files.isEmpty()) {
            return header;
        }
        SharedFile.Contents shared = files.get(files.size() - 1).contents();
        SharedFile.Contents contents = shared;
        try {
            if (parts.patch() != null) {
                contents = JsonPatch.apply(parts.patch(), contents, SharedFile.Contents.class, false);
            }
        } catch (IOException e) {
            throw damaged(location, "its patch does not fit its shared files", e);
        }
        if (contents.catalog() == null) {
            throw damaged(location, "it has no catalog", null);
        }
        Map<TableName, Change> changes = new HashMap<>();
        parts.changes().forEach(change -> changes.put(change.table(), change));
        List<TableRun> tables = new ArrayList<>();
        for (TableRun table : contents.tables()) {
            Change change = changes.remove(table.table());
            tables.add(change == null ? table : Records.with(table, Records.components(change)));
        }
        if (!changes.isEmpty()) {
            throw damaged(location, "it has changes for a table that its catalog lacks", null);
        }
        requireOwnFiles(contents, shared);
        return Records.with(
                header,
                Records.components(
                        new SharedFile.Contents(contents.catalog(), List.copyOf(tables), contents.departed())));
    }

    /** Checks the names in those entries that are not taken over from contents that were checked before. */
    void requireOwnFiles(SharedFile.Contents contents, SharedFile.@Nullable Contents checked) {
        List<TableRun> known = checked == null ? List.of() : checked.tables();
        List<TableRun> fresh = IntStream.range(0, contents.tables().size())
                .filter(i -> i >= known.size()
                        || !known.get(i).equals(contents.tables().get(i)))
                .mapToObj(contents.tables()::get)
                .toList();
        foreignFile(fileNames(fresh)).ifPresent(why -> {
            throw damaged(location, why, null);
        });
    }

    private static boolean intact(byte[] bytes) {
        int body = bytes.length - TRAILER;
        return body > 0 && Arrays.equals(bytes, body, bytes.length, trailer(bytes, body), 0, TRAILER);
    }

    private static byte[] trailer(byte[] bytes, int length) {
        return (MEMBER + Checksums.of(bytes, length) + "\"}\n").getBytes(UTF_8);
    }

    /** Describes a name that RecordFerry would not have written. */
    private static Optional<String> foreignFile(Stream<String> names) {
        return names.distinct()
                .filter(name -> name != null && ObjectNames.ownerOf(name).isEmpty())
                .findFirst()
                .map(name -> "it names the file " + name + ", which is outside the prefix's data and state folders");
    }

    private static Stream<String> fileNames(Parts parts) {
        return Stream.concat(
                parts.changes().stream()
                        .filter(Objects::nonNull)
                        .flatMap(change -> change.files().stream())
                        .filter(Objects::nonNull)
                        .map(DataFile::name),
                parts.shared().stream().filter(Objects::nonNull).map(SharedFile.Reference::name));
    }

    /** The manifest may be corrupt, so any member may be null. */
    private static Stream<String> fileNames(List<TableRun> tables) {
        return tables.stream()
                .filter(Objects::nonNull)
                .flatMap(table -> Stream.concat(
                        table.files().stream().filter(Objects::nonNull).map(DataFile::name),
                        Stream.ofNullable(table.state())
                                .flatMap(state -> state.segments().stream())
                                .filter(Objects::nonNull)
                                .map(TableState.Segment::file)));
    }

    private static FerryException damaged(String location, String why, @Nullable Throwable cause) {
        return new DamagedObjectException("The manifest " + location + " is damaged: " + why + ".", cause);
    }
}
