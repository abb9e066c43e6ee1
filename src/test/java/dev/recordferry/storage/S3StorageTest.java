package dev.recordferry.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.StorageSettings;
import org.junit.jupiter.api.Test;

class S3StorageTest extends StorageContract {
    private final S3Server server = S3Server.shared();
    private final String bucket = server.newBucket();

    @Override
    StorageSettings newPlace() {
        StorageSettings.S3 plain = server.settings(bucket, server.endpoint());
        return new StorageSettings.S3(
                plain.name(), bucket, "team/ferry", plain.endpoint(), null, plain.accessKey(), plain.secretKey());
    }

    @Test
    void objectsLieBelowTheUrlsFolderAndThePrefix() {
        storage.put("runs/1", bytes("x"));

        assertThat(server.folder(bucket).resolve("team/ferry/shop/runs/1")).hasContent("x");
        assertThat(storage.locate("runs/1")).isEqualTo("s3://" + bucket + "/team/ferry/shop/runs/1");
        assertThat(storage.locate("")).isEqualTo("s3://" + bucket + "/team/ferry/shop");
    }
}
