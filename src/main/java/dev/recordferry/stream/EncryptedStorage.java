package dev.recordferry.stream;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.storage.Storage;
import dev.recordferry.storage.scratch.Scratch;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;

/** A storage whose objects are encrypted before they are stored, and fully authenticated before any byte is used. */
record EncryptedStorage(Storage storage, Envelope envelope) implements Storage {
    private static final int BUFFER_BYTES = 128 * 1024;

    @Override
    public void put(String name, Path content) {
        Path ciphertext = ciphertextFile(content);
        try (InputStream in = Files.newInputStream(content);
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(ciphertext), BUFFER_BYTES)) {
            envelope.encrypt(name, in, out);
        } catch (IOException e) {
            throw Scratch.failure(e);
        }
        FileUtils.deleteQuietly(content.toFile());
        storage.put(name, ciphertext);
    }

    @Override
    public void put(String name, byte[] content) {
        storage.put(name, encrypt(name, content));
    }

    @Override
    public boolean putIfAbsent(String name, byte[] content) {
        return storage.putIfAbsent(name, encrypt(name, content));
    }

    @Override
    public Optional<byte[]> read(String name) {
        return storage.read(name).map(ciphertext -> {
            ByteArrayOutputStream plain = new ByteArrayOutputStream(ciphertext.length);
            try {
                envelope.decrypt(name, new ByteArrayInputStream(ciphertext), plain);
            } catch (IOException e) {
                throw explain(name, e);
            }
            return plain.toByteArray();
        });
    }

    @Override
    public boolean fetch(String name, Path copy) {
        Path ciphertext = ciphertextFile(copy);
        if (!storage.fetch(name, ciphertext)) {
            return false;
        }
        try (InputStream in = new BufferedInputStream(Files.newInputStream(ciphertext), BUFFER_BYTES);
                OutputStream out = Files.newOutputStream(copy)) {
            envelope.decrypt(name, in, out);
            return true;
        } catch (IOException e) {
            FileUtils.deleteQuietly(copy.toFile());
            throw explain(name, e);
        } finally {
            FileUtils.deleteQuietly(ciphertext.toFile());
        }
    }

    @Override
    public void scan(String folder, Predicate<String> visitor) {
        storage.scan(folder, visitor);
    }

    @Override
    public void delete(String name) {
        storage.delete(name);
    }

    @Override
    public String locate(String name) {
        return storage.locate(name);
    }

    @Override
    public void close() {
        storage.close();
    }

    private byte[] encrypt(String name, byte[] content) {
        return Scratch.io(() -> {
            ByteArrayOutputStream ciphertext = new ByteArrayOutputStream();
            envelope.encrypt(name, new ByteArrayInputStream(content), ciphertext);
            return ciphertext.toByteArray();
        });
    }

    private FerryException explain(String name, IOException e) {
        String message = "The file " + locate(name) + " " + e.getMessage() + ".";
        // Not damage, or a restart with a mistyped key would let retention delete the runs that it cannot read.
        if (e instanceof Envelope.UnknownKey) {
            return new FerryException(Problem.of(message), e);
        }
        return e instanceof Envelope.NotAuthentic ? new DamagedObjectException(message, null) : Scratch.failure(e);
    }

    /** In the caller's temporary folder, which is deleted at the end of its run. */
    private static Path ciphertextFile(Path file) {
        return file.resolveSibling(file.getFileName() + ".sealed");
    }
}
