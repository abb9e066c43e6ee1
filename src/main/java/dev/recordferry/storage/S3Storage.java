package dev.recordferry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import dev.failsafe.ExecutionContext;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.recordferry.config.StorageSettings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.storage.scratch.DiskFullException;
import dev.recordferry.storage.scratch.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOFunction;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** Stores objects in S3 or an S3-compatible store. Every request is idempotent. */
final class S3Storage implements Storage {
    /** Never deleted: an exporter that found it missing between its two writes would distrust conditional writes. */
    static final String PROBE = "conditional-write-probe";

    private static final byte[] PROBE_CONTENT =
            "RecordFerry checks with this object that the store honours If-None-Match.\n".getBytes(UTF_8);
    static final Duration FIRST_RETRY_DELAY = Duration.ofMillis(100);

    private static final int PRECONDITION_FAILED = 412;
    static final int MAX_ATTEMPTS = 7;
    private static final Duration RETRY_TIME_LIMIT = Duration.ofSeconds(10);

    /** One attempt at a long transfer can exceed the time limit, and is still worth retrying if the store has ever answered. */
    private static final int MIN_ATTEMPTS_IF_REACHED = 3;

    private final StorageSettings.S3 settings;
    private final String prefix;
    private final FailsafeExecutor<Object> retries;
    private final S3Connection connection;
    private volatile boolean reached;
    private boolean conditionalWritesWork;

    private record Action(String verb, String permission) {
        static final Action WRITE =
                new Action("write", "s3:PutObject, and kms:GenerateDataKey if the bucket uses a KMS key");
        static final Action READ =
                new Action("read", "s3:GetObject and s3:ListBucket, and kms:Decrypt if the bucket uses a KMS key");
        static final Action LIST = new Action("list", "s3:ListBucket");
        static final Action DELETE = new Action("delete", "s3:DeleteObject");
    }

    S3Storage(StorageSettings.S3 settings, String prefix, Duration firstPause) {
        this.settings = settings;
        this.prefix = ObjectNameCheck.folder(settings.folder()) + prefix;
        this.retries = Failsafe.with(RetryPolicy.builder()
                .handleIf(error -> error instanceof SdkException sdk && S3Errors.isTransient(sdk))
                .withMaxAttempts(MAX_ATTEMPTS)
                .withBackoff(firstPause.multipliedBy(3).dividedBy(4), RETRY_TIME_LIMIT)
                .withJitter(0.33)
                .build());
        this.connection = new S3Connection(settings);
    }

    @Override
    public void put(String name, Path content) {
        String key = key(name);
        // Files are uploaded for a run, whose publication needs this anyway. Asking now wastes no upload.
        requireConditionalWrites(name);
        retried(Action.WRITE, name, client -> {
            try (InputStream in = Files.newInputStream(content)) {
                client.putObject(upload(key, Md5Utils.md5AsBase64(in)).build(), RequestBody.fromFile(content));
            }
            return Files.deleteIfExists(content);
        });
    }

    @Override
    public void put(String name, byte[] content) {
        var put = upload(key(name), Md5Utils.md5AsBase64(content));
        RequestBody body = RequestBody.fromBytes(content);
        retried(Action.WRITE, name, client -> client.putObject(put.build(), body));
    }

    @Override
    public boolean putIfAbsent(String name, byte[] content) {
        String key = key(name);
        requireConditionalWrites(name);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            if (create(name, key, content)) {
                return true;
            }
            // The rejected write may be the retry of one that succeeded and whose reply was lost.
            Optional<byte[]> stored = read(name);
            if (stored.isPresent()) {
                return Arrays.equals(stored.get(), content);
            }
        }
        throw new FerryException(cannot(Action.WRITE, name)
                .because("the store says that the name exists, but has no such object")
                .remedy("Run again."));
    }

    /**
     * Object Lock demands a checksum, and Content-MD5 is the one that other stores know too. Directory buckets have
     * neither.
     */
    private PutObjectRequest.Builder upload(String key, String md5) {
        return PutObjectRequest.builder()
                .bucket(settings.bucket())
                .key(key)
                .contentMD5(settings.bucket().endsWith("--x-s3") ? null : md5);
    }

    /** The first write may create the probe object. The second must be rejected. */
    private synchronized void requireConditionalWrites(String name) {
        String probe = key(PROBE);
        if (!conditionalWritesWork && create(name, probe, PROBE_CONTENT) && create(name, probe, PROBE_CONTENT)) {
            throw new FerryException(S3Errors.noConditionalWrites(cannot(Action.WRITE, name)));
        }
        conditionalWritesWork = true;
    }

    private boolean create(String name, String key, byte[] content) {
        RequestBody body = RequestBody.fromBytes(content);
        return retried(Action.WRITE, name, client -> {
            try {
                client.putObject(
                        upload(key, Md5Utils.md5AsBase64(content))
                                .ifNoneMatch("*")
                                .build(),
                        body);
                return true;
            } catch (S3Exception error) {
                if (error.statusCode() == PRECONDITION_FAILED) {
                    return false;
                } else if (error.statusCode() == S3Errors.NOT_IMPLEMENTED) {
                    throw new FerryException(S3Errors.noConditionalWrites(cannot(Action.WRITE, name)), error);
                }
                throw error;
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
            throw DiskErrors.explain(cannot(Action.READ, name), DiskFullException.orElse(e, copy));
        }
        boolean complete = false;
        try {
            complete = retried(Action.READ, name, client -> {
                try (OutputStream out = Files.newOutputStream(copy, TRUNCATE_EXISTING)) {
                    return download(client, key, out);
                } catch (IOException e) {
                    throw Scratch.failure(DiskFullException.orElse(e, copy));
                }
            });
            return complete;
        } finally {
            if (!complete) {
                FileUtils.deleteQuietly(copy.toFile());
            }
        }
    }

    private boolean download(S3Client client, String key, OutputStream out) throws IOException {
        try (var body = client.getObject(get -> get.bucket(settings.bucket()).key(key))) {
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

    /** Tells a network error, such as a body that ends early, from a disk error: only the first may be transient. */
    private static int receive(InputStream body, byte[] buffer) {
        try {
            return body.read(buffer);
        } catch (IOException e) {
            throw SdkClientException.create("The download was cut", e);
        }
    }

    @Override
    public void scan(String folder, Predicate<String> visitor) {
        var list = ListObjectsV2Request.builder()
                .bucket(settings.bucket())
                .prefix(prefix + ObjectNameCheck.folder(folder));
        String token = null;
        do {
            ListObjectsV2Request request = list.continuationToken(token).build();
            ListObjectsV2Response page = retried(Action.LIST, folder, client -> client.listObjectsV2(request));
            // Consoles and some stores mark a folder with an empty object.
            boolean more = page.contents().stream()
                    .map(object -> object.key().substring(prefix.length()))
                    .filter(name -> !name.isEmpty() && !name.endsWith("/") && !name.equals(PROBE))
                    .allMatch(visitor);
            if (!more || !Boolean.TRUE.equals(page.isTruncated())) {
                return;
            }
            token = page.nextContinuationToken();
        } while (token != null);
        throw new FerryException(cannot(Action.LIST, folder)
                .because("the store gave only a part")
                .remedy("Use one that has ListObjectsV2."));
    }

    @Override
    public void delete(String name) {
        String key = key(name);
        retried(Action.DELETE, name, client -> {
            try {
                client.deleteObject(delete -> delete.bucket(settings.bucket()).key(key));
                return true;
            } catch (NoSuchKeyException fromCompatibleStoresOnly) {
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

    /** The request throws {@link IOException} only for errors of the local disk. */
    private <T> T retried(Action action, String name, IOFunction<S3Client, T> request) {
        try {
            return retries.get(attempt -> send(action, name, request, attempt));
        } catch (SdkException e) {
            throw failure(action, name, e);
        } catch (FailsafeException interrupted) {
            throw failure(action, name, AbortedException.create("", interrupted));
        }
    }

    /** Throws the SDK's exception, which may be retried, only within the time limit. */
    private <T> T send(Action action, String name, IOFunction<S3Client, T> request, ExecutionContext<T> attempt) {
        try {
            T result = request.apply(connection.client());
            reached = true;
            return result;
        } catch (SdkException e) {
            boolean outOfTime = attempt.getElapsedTime().compareTo(RETRY_TIME_LIMIT) > 0
                    && (!reached || attempt.getAttemptCount() + 1 >= MIN_ATTEMPTS_IF_REACHED);
            throw outOfTime ? failure(action, name, e) : e;
        } catch (IOException e) {
            throw DiskErrors.explain(cannot(action, name), e);
        } catch (UncheckedIOException e) {
            throw DiskErrors.explain(cannot(action, name), Objects.requireNonNull(e.getCause()));
        }
    }

    private FerryException failure(Action action, String name, SdkException error) {
        Problem problem = new S3Errors(settings).explain(cannot(action, name), error, action.permission());
        return new FerryException(problem, error);
    }

    private Problem cannot(Action action, String name) {
        return Problem.of("Cannot " + action.verb()).where(locate(name) + " in storage " + settings.name());
    }
}
