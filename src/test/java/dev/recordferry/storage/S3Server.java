package dev.recordferry.storage;

import dev.recordferry.config.Secret;
import dev.recordferry.config.StorageSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import org.gaul.s3proxy.nio2blob.FilesystemNio2BlobStore;

/** An S3 server on loopback that keeps its buckets in a temporary folder. */
public final class S3Server implements AutoCloseable {
    private static S3Server shared;

    private final Path folder;
    private final S3Proxy server;
    private final AtomicInteger buckets = new AtomicInteger();

    private S3Server() throws Exception {
        folder = Files.createTempDirectory("recordferry-s3-");
        server = S3Proxy.builder()
                .blobStore(new FilesystemNio2BlobStore(folder.toString()))
                .endpoint(URI.create("http://127.0.0.1:0"))
                .awsAuthentication(AuthenticationType.AWS_V4, accessKey(), secretKey())
                .v4MaxNonChunkedRequestSize(1L << 30)
                .stopTimeout(0)
                .build();
        server.start();
    }

    /** Starts on first use and stops with the JVM. Do not close it. */
    public static synchronized S3Server shared() {
        if (shared == null) {
            shared = start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared;
    }

    /** A server of the caller's own. Its threads keep a program alive until it is closed. */
    public static S3Server start() {
        try {
            return new S3Server();
        } catch (Exception e) {
            throw new IllegalStateException("The S3 server did not start", e);
        }
    }

    /** Makes an empty bucket and returns its name. */
    public String newBucket() {
        String bucket = "bucket-" + buckets.incrementAndGet();
        try {
            Files.createDirectory(folder(bucket));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bucket;
    }

    /** Where a bucket's objects lie as plain files, for a test to inspect or damage. */
    public Path folder(String bucket) {
        return folder.resolve(bucket);
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + server.getPort());
    }

    public String accessKey() {
        return "test-access-key";
    }

    public String secretKey() {
        return "test-secret-key";
    }

    /** Settings for a storage named {@code transfer}, reached at {@link #endpoint()} or through a proxy. */
    public StorageSettings.S3 settings(String bucket, URI endpoint) {
        return new StorageSettings.S3(
                "transfer", bucket, "", endpoint, null, new Secret(accessKey()), new Secret(secretKey()));
    }

    @Override
    public void close() {
        try {
            server.stop();
        } catch (Exception e) {
            throw new IllegalStateException("The S3 server did not stop", e);
        } finally {
            FileUtils.deleteQuietly(folder.toFile());
        }
    }
}
