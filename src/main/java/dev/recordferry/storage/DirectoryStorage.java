package dev.recordferry.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.recordferry.config.StorageSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.storage.scratch.DiskFullException;
import dev.recordferry.storage.scratch.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Stores objects as files below a folder, which several processes may share. No file is ever changed in place. */
final class DirectoryStorage implements Storage {
    private static final int ENTRIES_AT_ONCE = 50_000;
    /** How often a write is retried because a concurrent delete removed its still empty folder. */
    private static final int ATTEMPTS = 100;

    private final String storage;
    private final Path base;
    private volatile Instant nextSweep = Instant.MIN;

    private interface DiskWork<T> {
        T run() throws IOException;
    }

    DirectoryStorage(StorageSettings.Directory settings, String prefix) {
        this.storage = settings.name();
        this.base = below(settings.path().toAbsolutePath(), prefix);
    }

    @Override
    public void put(String name, Path content) {
        Path file = file(name);
        withErrorContext("write", name, () -> {
            try (DraftFile draft = newDraft()) {
                draft.fill(content);
                publish(file, () -> Files.move(draft.path(), file, ATOMIC_MOVE));
            }
            return Files.deleteIfExists(content);
        });
    }

    @Override
    public void put(String name, byte[] content) {
        Path file = file(name);
        withErrorContext("write", name, () -> {
            try (DraftFile draft = newDraft()) {
                draft.fill(content);
                return publish(file, () -> Files.move(draft.path(), file, ATOMIC_MOVE));
            }
        });
    }

    @Override
    public boolean putIfAbsent(String name, byte[] content) {
        Path file = file(name);
        return withErrorContext("write", name, () -> {
            try (DraftFile draft = newDraft()) {
                draft.fill(content);
                return publish(
                        file, () -> linkIfAbsent(name, draft) || Arrays.equals(Files.readAllBytes(file), content));
            }
        });
    }

    /** A hard link fails atomically if its name exists. A rename would replace a concurrent writer's file. */
    private boolean linkIfAbsent(String name, DraftFile draft) throws IOException {
        try {
            Files.createLink(file(name), draft.path());
            return true;
        } catch (FileAlreadyExistsException taken) {
            return false;
        } catch (NoSuchFileException | AccessDeniedException e) {
            throw e;
        } catch (IOException | UnsupportedOperationException e) {
            if (e instanceof IOException error
                    && DiskFullException.orElse(error, base) instanceof DiskFullException full) {
                throw full;
            }
            throw new FerryException(
                    cannot("write", name)
                            .because("its file system refused a hard link (" + e.getMessage()
                                    + "), which keeps two exporters from publishing the same run")
                            .remedy("Use a file system with hard links, or S3."),
                    e);
        }
    }

    private DraftFile newDraft() throws IOException {
        Folders.create(base);
        Instant now = Instant.now();
        if (now.isAfter(nextSweep)) {
            nextSweep = now.plus(DraftFile.STALE_AFTER);
            DraftFile.removeStale(base);
        }
        return DraftFile.in(base);
    }

    /** Syncs every folder on the path, since another process that created one may not have synced it yet. */
    private <T> T publish(Path file, DiskWork<T> giveName) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                Folders.create(parent(file));
                T outcome = giveName.run();
                for (Path entry = file; !entry.equals(base); entry = parent(entry)) {
                    Folders.sync(parent(entry));
                }
                return outcome;
            } catch (IOException | FerryException e) {
                if (!(e instanceof NoSuchFileException) || attempt == ATTEMPTS) {
                    removeEmptyFoldersAbove(file);
                    throw e;
                }
            }
        }
    }

    @Override
    public Optional<byte[]> read(String name) {
        Path file = file(name);
        return withErrorContext("read", name, () -> {
            try {
                return isObject(file) ? Optional.of(Files.readAllBytes(file)) : Optional.empty();
            } catch (NoSuchFileException deletedMeanwhile) {
                return Optional.empty();
            }
        });
    }

    @Override
    public boolean fetch(String name, Path copy) {
        Path file = file(name);
        return withErrorContext("fetch", name, () -> {
            if (!isObject(file)) {
                return false;
            }
            try {
                Files.createLink(copy, file.toRealPath());
                return true;
            } catch (IOException | UnsupportedOperationException | ProviderMismatchException cannotLink) {
                return copy(file, copy);
            }
        });
    }

    private static boolean copy(Path file, Path copy) throws IOException {
        InputStream in;
        try {
            in = Files.newInputStream(file);
        } catch (NoSuchFileException deletedMeanwhile) {
            return false;
        }
        try (in) {
            Files.copy(in, copy);
            return true;
        } catch (FileAlreadyExistsException notOurs) {
            throw notOurs;
        } catch (IOException e) {
            IOException error = DiskFullException.orElse(e, copy);
            Files.deleteIfExists(copy);
            if (error instanceof DiskFullException) {
                throw Scratch.failure(error);
            }
            throw error;
        }
    }

    @Override
    public void scan(String folder, Predicate<String> visitor) {
        String start = ObjectNameCheck.folder(folder);
        withErrorContext("list", folder, () -> {
            Folders.requireFolderOrNothing(base);
            return visit(below(base, start), start, visitor);
        });
    }

    /** Sorted, so that a caller can stop early. {@link Files#walk} would fail on an entry that is deleted meanwhile. */
    private static boolean visit(Path folder, String folderName, Predicate<String> visitor) throws IOException {
        Path after = null;
        while (true) {
            List<Path> page = Folders.entriesAfter(folder, after, ENTRIES_AT_ONCE);
            for (Path entry : page) {
                BasicFileAttributes kind = Folders.attributes(entry).orElse(null);
                String name = folderName + entry.getFileName();
                if (kind != null && kind.isDirectory()) {
                    if (!visit(entry, name + "/", visitor)) {
                        return false;
                    }
                } else if (kind != null && kind.isRegularFile() && !DraftFile.is(entry) && !visitor.test(name)) {
                    return false;
                }
                after = entry;
            }
            if (page.size() < ENTRIES_AT_ONCE) {
                return true;
            }
        }
    }

    @Override
    public void delete(String name) {
        Path file = file(name);
        withErrorContext("delete", name, () -> {
            boolean deleted = isObject(file) && Files.deleteIfExists(file);
            removeEmptyFoldersAbove(file);
            return deleted;
        });
    }

    private void removeEmptyFoldersAbove(Path file) {
        Path folder = parent(file);
        while (!folder.equals(base) && Folders.removeIfEmpty(folder)) {
            folder = parent(folder);
        }
    }

    @Override
    public String locate(String name) {
        return name.isEmpty() ? base.toString() : base + base.getFileSystem().getSeparator() + name;
    }

    @Override
    public void close() {}

    private boolean isObject(Path file) throws IOException {
        Folders.requireFolderOrNothing(base);
        return Folders.attributes(file)
                .filter(BasicFileAttributes::isRegularFile)
                .isPresent();
    }

    private Path file(String name) {
        return below(base, ObjectNameCheck.object(name));
    }

    private static Path below(Path folder, String name) {
        try {
            Path path = folder.resolve(name);
            // On Windows a name can also escape the folder by a drive letter.
            if (!path.startsWith(folder)) {
                throw ObjectNameCheck.refusal(name);
            }
            return path;
        } catch (InvalidPathException e) {
            throw new FerryException(
                    "The name '" + name + "' cannot be a file in " + folder,
                    "Use plain letters and digits, or a UTF-8 locale.",
                    e);
        }
    }

    private static Path parent(Path path) {
        return Objects.requireNonNull(path.getParent());
    }

    private <T> T withErrorContext(String verb, String name, DiskWork<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw DiskErrors.explain(cannot(verb, name), verb.equals("write") ? DiskFullException.orElse(e, base) : e);
        }
    }

    private Problem cannot(String verb, String name) {
        return Problem.of("Cannot " + verb).where(locate(name) + " in storage " + storage);
    }
}
