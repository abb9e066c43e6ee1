package dev.recordferry.storage.scratch;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One run's temporary folder, below {@code java.io.tmpdir} and readable by this user alone. Closing it closes the
 * resources opened in it, and deletes it. A folder that a killed process left is deleted by the next process.
 */
public final class Scratch implements AutoCloseable {
    private static final String PREFIX = "recordferry-scratch-";
    private static final String LOCK = "in-use";
    private static final AtomicBoolean CLEANED_UP = new AtomicBoolean();

    /** Thousands of tables may each have a spool, and only this many keep a buffer. */
    private static final int BUFFERING_SPOOLS = 128;

    /** A {@link MappedFile} stays in the heap if it is tiny, or if it is small and all of them together are. */
    private static final int TINY = 2 * 1024;

    private static final int SMALL = 64 * 1024;
    private static final int ALL_SMALL = 4 << 20;

    private final AtomicLong inHeap = new AtomicLong();
    private final Queue<Spool> buffering = new ArrayDeque<>();
    private final AtomicLong files = new AtomicLong();
    private final Set<AutoCloseable> open = ConcurrentHashMap.newKeySet();
    private @Nullable Path folder;
    private @Nullable FileChannel lock;

    /** Runs the work, and converts a disk error into a message with a remedy. */
    public static <T> T io(IOSupplier<T> work) {
        try {
            return work.get();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public static FerryException failure(IOException cause) {
        Path temporary = PathUtils.getTempDirectory();
        return new FerryException(
                Problem.of("Cannot use the temporary folder " + temporary)
                        .because(String.valueOf(
                                DiskFullException.orElse(cause, temporary).getMessage()))
                        .remedy(
                                "Free some space there, or name another folder with -Djava.io.tmpdir=FOLDER (in JAVA_OPTS for the launcher)."),
                cause);
    }

    /** An unused path. */
    public Path newFile() {
        return io(this::folder).resolve(Long.toString(files.incrementAndGet()));
    }

    /** Closes this at the end of the run, unless it is {@link #released} before. */
    public <T extends AutoCloseable> T closeAtEnd(T resource) {
        open.add(resource);
        return resource;
    }

    /** Returns whether this many bytes may stay in the heap. If so, they count until {@link #returnHeap}. */
    boolean takeHeap(long bytes) {
        boolean fits = bytes <= TINY || (bytes <= SMALL && inHeap.get() < ALL_SMALL);
        if (fits) {
            inHeap.addAndGet(bytes);
        }
        return fits;
    }

    void returnHeap(long bytes) {
        inHeap.addAndGet(-bytes);
    }

    /** Returns the spool that must give up its buffer for this one, if there are too many. */
    Optional<Spool> beganBuffering(Spool spool) {
        synchronized (buffering) {
            buffering.add(spool);
            return buffering.size() > BUFFERING_SPOOLS ? Optional.of(buffering.remove()) : Optional.empty();
        }
    }

    public void released(AutoCloseable resource) {
        open.remove(resource);
    }

    @Override
    public synchronized void close() {
        for (AutoCloseable resource : List.copyOf(open)) {
            try {
                resource.close();
            } catch (Exception discarded) {
                // Its content is about to be deleted.
            }
        }
        open.clear();
        IOUtils.closeQuietly(lock);
        if (folder != null) {
            FileUtils.deleteQuietly(folder.toFile());
        }
    }

    private synchronized Path folder() throws IOException {
        if (folder == null) {
            deleteAbandonedFolders();
            Path made = Files.createTempDirectory(PathUtils.getTempDirectory(), PREFIX);
            // Locked under another name, so that no other process's cleanup sees the file unlocked.
            Path early = made.resolve("new");
            lock = FileChannel.open(early, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(early, made.resolve(LOCK));
            folder = made;
        }
        return folder;
    }

    /** Runs before this process has a folder, because opening and closing its own lock file would release the lock. */
    private static synchronized void deleteAbandonedFolders() throws IOException {
        if (CLEANED_UP.getAndSet(true)) {
            return;
        }
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(PathUtils.getTempDirectory(), PREFIX + "*")) {
            for (Path other : folders) {
                if (abandoned(other)) {
                    FileUtils.deleteQuietly(other.toFile());
                }
            }
        }
    }

    private static boolean abandoned(Path other) {
        try (FileChannel channel = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
            return !Files.isSymbolicLink(other) && channel.tryLock() != null;
        } catch (IOException | OverlappingFileLockException notOurs) {
            return false;
        }
    }
}
