package dev.recordferry.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The object store that holds the runs. Writes are atomic, and durable once they return.
 *
 * <p>Names are relative to the pipeline's {@code pathPrefix}, with slashes as separators. Methods are thread-safe. They
 * retry transient errors, and then throw a {@link dev.recordferry.model.FerryException} that names the storage and the
 * object.
 */
public interface Storage extends AutoCloseable {
    /** Stores a file, replacing any object of that name, and deletes the file. */
    void put(String name, Path content);

    /** Stores a small object, replacing any of that name. */
    void put(String name, byte[] content);

    /**
     * Returns false, changing nothing, if the name exists with other content. Of several concurrent writers exactly one
     * succeeds. A write whose reply was lost counts as a success. Fails on a store that has no conditional writes.
     */
    boolean putIfAbsent(String name, byte[] content);

    /** A small object, or nothing if there is none of that name. A bucket that is missing is an error. */
    Optional<byte[]> read(String name);

    /**
     * Makes an object of any size readable as the file {@code copy}, which must not exist yet and is the caller's to
     * delete but not to change. Returns false if there is no such object.
     */
    boolean fetch(String name, Path copy);

    /**
     * Passes the full name of each object below a folder such as {@code runs/} to the visitor, until that returns
     * false. The order is the store's own; an S3 directory bucket has none.
     */
    void scan(String folder, Predicate<String> visitor);

    /** The full names of all objects below a folder, sorted. */
    default List<String> list(String folder) {
        return list(folder, Integer.MAX_VALUE);
    }

    /**
     * Only the lowest names, up to a limit. It reads the whole listing, unless that many came in ascending order. So a
     * lower name that is missing from the result may still exist.
     */
    default List<String> list(String folder, int limit) {
        LowestNames lowest = new LowestNames(limit);
        scan(folder, lowest::offer);
        return lowest.names();
    }

    /** Removes an object, if it is there. */
    void delete(String name);

    /** An object's location, for messages; {@code ""} gives that of the prefix. Contains no secret. */
    String locate(String name);

    @Override
    void close();
}
