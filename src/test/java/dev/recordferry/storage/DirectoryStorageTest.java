package dev.recordferry.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Feature;
import com.google.common.jimfs.Jimfs;
import dev.recordferry.config.StorageSettings;
import dev.recordferry.model.FerryException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DirectoryStorageTest extends StorageContract {
    private Path root() {
        return work.resolve("deep/bucket");
    }

    @Override
    StorageSettings newPlace() {
        return new StorageSettings.Directory("transfer", root());
    }

    private static Storage at(Path root) {
        return Storages.open(new StorageSettings.Directory("transfer", root), "shop");
    }

    @Test
    void readingCreatesNothing() {
        storage.list("runs/");
        storage.read("runs/1");
        storage.fetch("runs/1", work.resolve("copy"));
        storage.delete("runs/1");

        assertThat(work).isEmptyDirectory();
    }

    @Test
    void aRootThatIsAFileOrADanglingLinkIsAnError() throws IOException {
        Path file = Files.createFile(work.resolve("file"));
        Path link = Files.createSymbolicLink(work.resolve("link"), work.resolve("unmounted"));

        for (Path root : Set.of(file, link)) {
            String reason = root + " is not a folder";
            assertThatThrownBy(() -> at(root).list("runs/")).hasMessageContaining(reason);
            assertThatThrownBy(() -> at(root).read("runs/1")).hasMessageContaining(reason);
            assertThatThrownBy(() -> at(root).put("runs/1", bytes("x"))).hasMessageContaining(reason);
        }
    }

    @Test
    void aRootMayBeALink() throws IOException {
        storage.put("runs/1", bytes("x"));
        Storage linked = at(Files.createSymbolicLink(work.resolve("link"), root()));

        linked.put("runs/2", bytes("y"));

        assertThat(linked.list("")).containsExactly("runs/1", "runs/2");
    }

    @Test
    void anUnreadableRootIsNotTakenForEmpty() throws IOException {
        storage.put("runs/1", bytes("x"));
        Files.setPosixFilePermissions(root(), Set.of());
        try {
            assumeFalse(Files.isReadable(root()), "the superuser reads everything");
            assertThatThrownBy(() -> storage.list("runs/")).hasMessageContaining("permission is denied");
            assertThatThrownBy(() -> storage.read("runs/1")).hasMessageContaining("permission is denied");
        } finally {
            Files.setPosixFilePermissions(root(), PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void objectsGetOrdinaryPermissions() throws IOException {
        storage.put("file", Files.createTempFile(work, "private", null));
        storage.put("bytes", bytes("x"));
        storage.putIfAbsent("claimed", bytes("x"));

        Set<PosixFilePermission> ordinary = Files.getPosixFilePermissions(Files.createFile(work.resolve("plain")));
        for (String name : Set.of("file", "bytes", "claimed")) {
            assertThat(Files.getPosixFilePermissions(Path.of(storage.locate(name))))
                    .isEqualTo(ordinary);
        }
    }

    @Test
    void withinOneFileSystemNothingIsCopied() throws IOException {
        Path file = Files.write(work.resolve("part"), noise(100));
        assumeTrue(Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ));
        Path witness = Files.createLink(work.resolve("witness"), file);

        storage.put("data/1", file);
        storage.fetch("data/1", work.resolve("copy"));

        assertThat(Files.isSameFile(witness, work.resolve("copy"))).isTrue();
    }

    @Test
    void draftsAreHiddenAndOnlyStaleOnesAreRemoved() throws IOException {
        Path base = Files.createDirectories(root().resolve("shop"));
        FileTime old = FileTime.from(Instant.now().minus(DraftFile.STALE_AFTER.multipliedBy(2)));
        Path stale = Files.setLastModifiedTime(DraftFile.in(base).path(), old);
        Path rivals = DraftFile.in(base).path();
        Files.setLastModifiedTime(Files.createFile(base.resolve("notes.tmp")), old);

        assertThat(storage.list("")).containsExactly("notes.tmp");
        storage.put("runs/1", bytes("x"));

        assertThat(stale).doesNotExist();
        assertThat(rivals).exists();
        assertThat(storage.list("")).containsExactly("notes.tmp", "runs/1");
    }

    @Test
    void emptyFoldersGoWithoutFailingRivalWritesOrLists() throws Exception {
        race(4, rival -> {
            String name = "data/1/a/" + rival;
            for (int round = 0; round < 150; round++) {
                if (rival % 2 == 0) {
                    storage.put(name, bytes(name));
                } else {
                    assertThat(storage.putIfAbsent(name, bytes(name))).isTrue();
                }
                assertThat(storage.list("data/")).contains(name);
                storage.delete(name);
            }
            return name;
        });

        assertThat(root().resolve("shop")).isEmptyDirectory();
    }

    @Test
    void aFullDiskLeavesNothingAndKeepsTheFile() throws IOException {
        try (FileSystem small = Jimfs.newFileSystem(
                Configuration.unix().toBuilder().setMaxSize(65_536).build())) {
            Storage full = at(small.getPath("/bucket"));
            Path file = Files.write(work.resolve("part"), noise(100_000));

            assertThatThrownBy(() -> full.put("data/1", file))
                    .isInstanceOf(FerryException.class)
                    .hasMessage("Cannot write /bucket/shop/data/1 in storage transfer: the disk is full."
                            + " Free some space and run again.");
            assertThatThrownBy(() -> full.putIfAbsent("runs/1", noise(100_000))).hasMessageContaining("disk is full");
            assertThat(small.getPath("/bucket/shop")).isEmptyDirectory();
            assertThat(file).hasSize(100_000);

            storage.put("data/1", file);
            assertThatThrownBy(() -> storage.fetch("data/1", small.getPath("/copy")))
                    .hasMessageContaining("disk is full");
            assertThat(small.getPath("/copy")).doesNotExist();
        }
    }

    @Test
    void withoutHardLinksFilesAreCopiedAndArbitrationIsRefused() throws IOException {
        try (FileSystem plain = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setSupportedFeatures(Feature.FILE_CHANNEL)
                .build())) {
            Storage linkless = at(plain.getPath("/bucket"));
            linkless.put("data/1", Files.writeString(work.resolve("part"), "rows"));

            assertThat(linkless.fetch("data/1", plain.getPath("/copy"))).isTrue();
            assertThat(plain.getPath("/copy")).hasContent("rows");
            assertThatThrownBy(() -> linkless.putIfAbsent("runs/1", bytes("x")))
                    .isInstanceOf(FerryException.class)
                    .hasMessageContaining("refused a hard link");
            assertThat(Folders.entries(plain.getPath("/bucket/shop")))
                    .containsExactly(plain.getPath("/bucket/shop/data"));
        }
    }

    @Test
    void aDirectoryWorksWithoutTheAwsSdk() throws Exception {
        URL[] product = {Storages.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader alone = new URLClassLoader(product, ClassLoader.getPlatformClassLoader())) {
            Object settings = alone.loadClass(StorageSettings.Directory.class.getName())
                    .getConstructor(String.class, Path.class)
                    .newInstance("transfer", root());
            Object opened = alone.loadClass(Storages.class.getName())
                    .getMethod("open", alone.loadClass(StorageSettings.class.getName()), String.class)
                    .invoke(null, settings, "shop");
            alone.loadClass(Storage.class.getName())
                    .getMethod("put", String.class, byte[].class)
                    .invoke(opened, "runs/1", bytes("x"));
        }

        assertThat(storage.read("runs/1")).contains(bytes("x"));
    }
}
