package dev.recordferry.storage;

import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import dev.recordferry.config.StorageSettings;
import dev.recordferry.model.FerryException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Objects in a bucket of S3 or a look-alike. Every request is safe to repeat. */
final class S3Storage implements Storage {
    /** Never removed: a rival that found it gone between its two writes would blame the store. */
    static final String PROBE = "conditional-write-probe";

    private static final byte[] PROBE_CONTENT =
            "RecordFerry checks with this object that the store honours If-None-Match.\n"
                    .getBytes(StandardCharsets.UTF_8);
    private static final int PRECONDITION_FAILED = 412;

    private final StorageSettings.S3 settings;
    private final String prefix;
    private final Duration firstPause;
    private final S3Connection connection;
    private volatile boolean reached;
    private volatile boolean arbitrates;

    private record Action(String verb, String permission) {
        static final Action WRITE = new Action("write", "s3:PutObject");
        static final Action READ = new Action("read", "s3:GetObject and s3:ListBucket");
        static final Action LIST = new Action("list", "s3:ListBucket");
        static final Action DELETE = new Action("delete", "s3:DeleteObject");
    }

    /** Throws {@link IOException} for faults of the local disk alone. */
    private interface Request<T> {
        T send(S3Client client) throws IOException;
    }

    S3Storage(StorageSettings.S3 settings, String prefix, Duration firstPause) {
        this.settings = settings;
        this.prefix = ObjectNameCheck.folder(settings.folder()) + prefix;
        this.firstPause = firstPause;
        this.connection = new S3Connection(settings);
    }

    @Override
    public void put(String name, Path content) {
        String key = key(name);
        retried(Action.WRITE, name, client -> {
            client.putObject(put -> put.bucket(settings.bucket()).key(key), RequestBody.fromFile(content));
            return Files.deleteIfExists(content);
        });
    }

    @Override
    public void put(String name, byte[] content) {
        String key = key(name);
        RequestBody body = RequestBody.fromBytes(content);
        retried(
                Action.WRITE,
                name,
                client -> client.putObject(put -> put.bucket(settings.bucket()).key(key), body));
    }

    @Override
    public boolean putIfAbsent(String name, byte[] content) {
        String key = key(name);
        requireArbitration(name);
        for (int attempt = 0; attempt < Backoff.MOST_ATTEMPTS; attempt++) {
            if (create(name, key, content)) {
                return true;
            }
            // The refusal may answer the repeat of a write that succeeded and whose reply was lost.
            Optional<byte[]> stored = read(name);
            if (stored.isPresent()) {
                return Arrays.equals(stored.get(), content);
            }
        }
        throw failure(Action.WRITE, name, "the store calls the name taken but has no such object; run again", null);
    }

    /** The first write may be the one that makes the probe. The second must be refused. */
    private void requireArbitration(String name) {
        if (!arbitrates && create(name, key(PROBE), PROBE_CONTENT) && create(name, key(PROBE), PROBE_CONTENT)) {
            throw failure(Action.WRITE, name, S3Errors.CANNOT_ARBITRATE, null);
        }
        arbitrates = true;
    }

    private boolean create(String name, String key, byte[] content) {
        RequestBody body = RequestBody.fromBytes(content);
        return retried(Action.WRITE, name, client -> {
            try {
                client.putObject(put -> put.bucket(settings.bucket()).key(key).ifNoneMatch("*"), body);
                return true;
            } catch (S3Exception refusal) {
                if (refusal.statusCode() == PRECONDITION_FAILED) {
                    return false;
                } else if (S3Errors.isNotImplemented(refusal)) {
                    throw failure(Action.WRITE, name, S3Errors.CANNOT_ARBITRATE, refusal);
                }
                throw refusal;
            }
        });
    }

    @Override
    public Optional<byte[]> read(String name) {
        String key = key(name);
        return retried(Action.READ, name, client -> {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            return download(client, key, content) ? Optional.of(content.toByteArray()) : Optional.empty();
        });
    }

    @Override
    public boolean fetch(String name, Path copy) {
        String key = key(name);
        try {
            Files.createFile(copy);
        } catch (IOException e) {
            throw failure(Action.READ, name, DiskErrors.explain(e), e);
        }
        boolean whole = false;
        try {
            whole = retried(Action.READ, name, client -> {
                try (OutputStream out = Files.newOutputStream(copy, TRUNCATE_EXISTING)) {
                    return download(client, key, out);
                }
            });
            return whole;
        } finally {
            if (!whole) {
                FileUtils.deleteQuietly(copy.toFile());
            }
        }
    }

    private boolean download(S3Client client, String key, OutputStream out) throws IOException {
        try (ResponseInputStream<GetObjectResponse> body =
                client.getObject(get -> get.bucket(settings.bucket()).key(key))) {
            reached = true;
            try {
                byte[] buffer = new byte[1 << 16];
                for (int count = receive(body, buffer); count >= 0; count = receive(body, buffer)) {
                    out.write(buffer, 0, count);
                }
                return true;
            } catch (IOException | SdkException e) {
                // Closing alone would download the rest.
                body.abort();
                throw e;
            }
        } catch (NoSuchKeyException absent) {
            return false;
        }
    }

    /** Sets a fault of the network, which may pass, apart from one of the disk. A body that ends early is one. */
    private static int receive(InputStream body, byte[] buffer) {
        try {
            return body.read(buffer);
        } catch (IOException e) {
            throw SdkClientException.create("The download was cut", e);
        }
    }

    @Override
    public void scan(String folder, Predicate<String> visitor) {
        String start = prefix + ObjectNameCheck.folder(folder);
        String token = null;
        do {
            ListObjectsV2Response page = page(folder, start, token);
            // Consoles and some stores mark a folder with an empty object.
            boolean goOn = page.contents().stream()
                    .map(object -> object.key().substring(prefix.length()))
                    .filter(name -> !name.isEmpty() && !name.endsWith("/") && !name.equals(PROBE))
                    .allMatch(visitor);
            token = goOn && Boolean.TRUE.equals(page.isTruncated()) ? nextToken(folder, page) : null;
        } while (token != null);
    }

    private ListObjectsV2Response page(String folder, String start, @Nullable String token) {
        return retried(
                Action.LIST,
                folder,
                client -> client.listObjectsV2(
                        list -> list.bucket(settings.bucket()).prefix(start).continuationToken(token)));
    }

    private String nextToken(String folder, ListObjectsV2Response page) {
        if (page.nextContinuationToken() == null) {
            throw failure(Action.LIST, folder, "the store gave only a part; use one that has ListObjectsV2", null);
        }
        return page.nextContinuationToken();
    }

    @Override
    public void delete(String name) {
        String key = key(name);
        retried(Action.DELETE, name, client -> {
            try {
                client.deleteObject(delete -> delete.bucket(settings.bucket()).key(key));
                return true;
            } catch (NoSuchKeyException saidByLookAlikesOnly) {
                return false;
            }
        });
    }

    @Override
    public String locate(String name) {
        String location = "s3://" + settings.bucket() + "/" + prefix + name;
        return name.isEmpty() ? location.substring(0, location.length() - 1) : location;
    }

    @Override
    public void close() {
        connection.close();
    }

    private String key(String name) {
        return prefix + ObjectNameCheck.object(name);
    }

    private <T> T retried(Action action, String name, Request<T> request) {
        Backoff backoff = new Backoff(firstPause);
        while (true) {
            try {
                T outcome = request.send(connection.client());
                reached = true;
                return outcome;
            } catch (SdkException e) {
                if (!S3Errors.isPassing(e) || !backoff.pause(reached)) {
                    throw failure(action, name, new S3Errors(settings).explain(e, action.permission()), e);
                }
            } catch (IOException e) {
                throw failure(action, name, DiskErrors.explain(e), e);
            } catch (UncheckedIOException e) {
                throw failure(action, name, DiskErrors.explain(Objects.requireNonNull(e.getCause())), e);
            }
        }
    }

    private FerryException failure(Action action, String name, String reason, @Nullable Exception cause) {
        return new FerryException(
                "Cannot " + action.verb() + " " + locate(name) + " in storage " + settings.name() + ": " + reason + ".",
                cause);
    }
}
