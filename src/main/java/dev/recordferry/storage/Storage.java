package dev.recordferry.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Where runs live. An object is visible whole or not at all, and is durable once a write has returned.
 *
 * <p>Names are relative to the pipeline's {@code pathPrefix} and parted by slashes. Methods may be called from several
 * threads. They retry passing faults themselves, and then throw a {@link dev.recordferry.model.FerryException} that
 * names the storage and the object.
 */
public interface Storage extends AutoCloseable {
    /** Stores a file, in place of any object of that name. The file is gone afterwards. */
    void put(String name, Path content);

    /** Stores a small object, in place of any of that name. */
    void put(String name, byte[] content);

    /**
     * Returns false, changing nothing, if the name is taken by other content. Of several rivals exactly one wins. A
     * write whose reply was lost counts as won, and a store that cannot arbitrate is refused.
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
     * Passes the full name of each object below a folder such as {@code runs/} to the visitor, until that returns false.
     * They come in the store's own order, which for an S3 directory bucket is none.
     */
    void scan(String folder, Predicate<String> visitor);

    /** The full names of all objects below a folder, sorted. */
    default List<String> list(String folder) {
        return list(folder, Integer.MAX_VALUE);
    }

    /**
     * Only the lowest so many of them. It reads the whole listing, unless that many came in ascending order. So a
     * caller must not conclude that a lower name which is missing here does not exist.
     */
    default List<String> list(String folder, int most) {
        LowestNames lowest = new LowestNames(most);
        scan(folder, lowest::offer);
        return lowest.names();
    }

    /** Removes an object, if it is there. */
    void delete(String name);

    /** Where an object lies, for messages; {@code ""} gives the place itself. Holds no secret. */
    String locate(String name);

    @Override
    void close();
}
