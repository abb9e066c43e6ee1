package dev.recordferry.follow.position;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.mongodb.MongoNamespace;
import dev.recordferry.model.FerryException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The {@code oplogFile}, with its lock and the error that last stopped its follower beside it. */
public final class PositionFile implements PositionStore {
    private static final long MOST_BYTES = 16 << 20;

    /** Closing any channel to a file frees the process's lock on it, so a second follower here must not open one. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final MongoNamespace namespace;
    private Path file;
    private @Nullable FileChannel lock;

    public PositionFile(Path file, MongoNamespace namespace) {
        this.file = file;
        this.namespace = namespace;
    }

    @Override
    public String place() {
        return file.toString();
    }

    @Override
    public String startOver() {
        return "To start over, delete " + file
                + ": with the initial export on, the listener then gets every document again.";
    }

    @Override
    public Optional<FollowerPosition> read() {
        String text;
        try {
            // A link whose target is missing, as on a volume that is not mounted, is no first start.
            if (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
                return Optional.empty();
            }
            text = Files.size(file) > MOST_BYTES ? "" : new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw cannot("read", e);
        }
        return Optional.of(text().parse(text));
    }

    private PositionText text() {
        return new PositionText(namespace, "The position file " + file, startOver());
    }

    /** Makes the file this follower's alone, until it is closed or the process ends. */
    @Override
    public synchronized void lock() {
        try {
            file = Files.exists(file)
                    ? file.toRealPath()
                    : Files.createDirectories(folder()).toRealPath().resolve(file.getFileName());
            if (Files.isDirectory(file)) {
                throw new FerryException("The oplogFile " + file + " is a folder. Name a file.");
            }
            if (!LOCKED.add(file)) {
                throw taken();
            }
            FileChannel channel = null;
            try {
                channel = FileChannel.open(beside(".lock"), CREATE, WRITE);
                if (channel.tryLock() == null) {
                    throw taken();
                }
                lock = channel;
            } finally {
                if (lock == null) {
                    IOUtils.closeQuietly(channel);
                    LOCKED.remove(file);
                }
            }
        } catch (IOException e) {
            throw cannot("write", e);
        }
    }

    /** Replaces the file as a whole. Without the lock, as in a dry run or after closing, it does nothing. */
    @Override
    public synchronized void save(FollowerPosition position) {
        if (lock == null) {
            return;
        }
        try {
            // Not a channel, which a listener's interrupt would close.
            try (FileOutputStream out = new FileOutputStream(beside(".tmp").toFile())) {
                out.write((text().format(position) + "\n").getBytes(UTF_8));
                out.getFD().sync();
            }
            Files.move(beside(".tmp"), file, ATOMIC_MOVE);
        } catch (IOException e) {
            throw cannot("write", e);
        }
        try (FileChannel folder = FileChannel.open(folder())) {
            folder.force(true);
        } catch (IOException notOnWindows) {
            // There the move itself is all that can be asked for.
        }
    }

    @Override
    public synchronized void note(@Nullable String error) {
        try {
            if (lock != null && error == null) {
                Files.deleteIfExists(beside(".error"));
            } else if (lock != null) {
                Files.writeString(beside(".error"), error);
            }
        } catch (IOException e) {
            // The error itself is reported all the same, and may well be about this disk.
        }
    }

    @Override
    public @Nullable String notedError() {
        try {
            file = file.toRealPath();
        } catch (IOException noPositionYet) {
            // An error may have come before the first save.
        }
        try {
            return Files.readString(beside(".error"));
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException e) {
            throw cannot("read", e);
        }
    }

    @Override
    public void requireWritable() {
        Path existing = folder();
        while (Files.notExists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw cannot("write", new AccessDeniedException(existing.toString()));
        }
    }

    @Override
    public synchronized void close() {
        if (lock != null) {
            IOUtils.closeQuietly(lock);
            LOCKED.remove(file);
            lock = null;
        }
    }

    private Path folder() {
        return Objects.requireNonNullElse(file.getParent(), file);
    }

    private Path beside(String suffix) {
        return Path.of(file + suffix);
    }

    private FerryException taken() {
        return new FerryException("Another follower is using " + file + ". Stop it, or give each its own oplogFile.");
    }

    private FerryException cannot(String verb, IOException e) {
        return new FerryException(
                "Cannot " + verb + " the position file " + file + ": " + ExceptionUtils.getMessage(e)
                        + ". Check its folder, the permissions and the free space.",
                e);
    }
}
