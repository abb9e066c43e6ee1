package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.AccessesPartialKey;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.StreamingAead;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingKey;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingParameters;
import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import com.google.crypto.tink.util.SecretBytes;
import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.stream.codec.Checksums;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.ArrayUtils;

/**
 * An encrypted object: a mark with the envelope's version, the id of its key, and Tink's streaming ciphertext. That also
 * vouches for the object's name, so no object can stand in for another.
 */
final class Envelope {
    private static final byte[] MARK = {'R', 'F', 'E', '1'};
    private static final int BUFFER_BYTES = 64 * 1024;

    /** As in Tink's AES256_GCM_HKDF_4KB. Larger segments are no faster. */
    private static final int SEGMENT_BYTES = 4096;

    /** Why an object cannot be opened, as the end of a sentence about it. */
    static final class Refused extends IOException {
        private static final long serialVersionUID = 1L;

        Refused(String why) {
            super(why);
        }
    }

    /** The object may well be sound, and only its key missing. */
    static final class OtherKey extends IOException {
        private static final long serialVersionUID = 1L;

        OtherKey(String why) {
            super(why);
        }
    }

    private record Key(long id, StreamingAead cipher) {
        byte[] header() {
            return ByteBuffer.allocate(MARK.length + Long.BYTES)
                    .put(MARK)
                    .putLong(id)
                    .array();
        }
    }

    private final List<Key> keys;

    Envelope(EncryptionKeys keys) {
        this.keys = keys.all().stream()
                .map(key -> key(HexFormat.of().parseHex(key.value())))
                .toList();
    }

    /** Whether these bytes begin as an encrypted object of any version does. */
    static boolean marks(byte[] start) {
        return start.length >= MARK.length && Arrays.equals(start, 0, MARK.length - 1, MARK, 0, MARK.length - 1);
    }

    void seal(String name, InputStream plain, OutputStream ciphertext) throws IOException {
        Key key = keys.get(0);
        ciphertext.write(key.header());
        try (OutputStream out = key.cipher().newEncryptingStream(ciphertext, vouchedFor(key, name))) {
            IOUtils.copy(plain, out, BUFFER_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has AES-GCM", e);
        }
    }

    /** If it throws, what it has written must not be used. */
    void open(String name, InputStream ciphertext, OutputStream plain) throws IOException {
        byte[] header = ciphertext.readNBytes(MARK.length + Long.BYTES);
        if (!marks(header)) {
            throw new Refused("is not encrypted, though encryptionKey is set. Check that the exporter has the key too");
        }
        Key key = keys.stream()
                .filter(each -> Arrays.equals(each.header(), header))
                .findFirst()
                .orElseThrow(
                        () -> new OtherKey(
                                header[MARK.length - 1] > MARK[MARK.length - 1]
                                        ? "was encrypted by a newer RecordFerry. Upgrade this one"
                                        : "was encrypted with a key that is not in encryptionKey. Check the key, and after a rotation list the old one too until its runs have expired. If the key is lost, use a new pathPrefix"));
        byte[] buffer = new byte[BUFFER_BYTES];
        try (InputStream in = key.cipher().newDecryptingStream(ciphertext, vouchedFor(key, name))) {
            for (int count = read(in, buffer); count >= 0; count = read(in, buffer)) {
                plain.write(buffer, 0, count);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has AES-GCM", e);
        }
    }

    /** Apart from the writing, whose failure says nothing of the object. */
    private static int read(InputStream in, byte[] buffer) throws Refused {
        try {
            return in.read(buffer);
        } catch (IOException notAuthentic) {
            throw new Refused("was changed, cut short or put in another's place since it was encrypted");
        }
    }

    private static byte[] vouchedFor(Key key, String name) {
        return ArrayUtils.addAll(key.header(), name.getBytes(UTF_8));
    }

    @AccessesPartialKey
    private static Key key(byte[] material) {
        MessageDigest id = Checksums.start();
        id.update(MARK);
        try {
            AesGcmHkdfStreamingParameters parameters = AesGcmHkdfStreamingParameters.builder()
                    .setKeySizeBytes(material.length)
                    .setDerivedAesGcmKeySizeBytes(material.length)
                    .setHkdfHashType(AesGcmHkdfStreamingParameters.HashType.SHA256)
                    .setCiphertextSegmentSizeBytes(SEGMENT_BYTES)
                    .build();
            return new Key(
                    ByteBuffer.wrap(id.digest(material)).getLong(),
                    AesGcmHkdfStreaming.create(AesGcmHkdfStreamingKey.create(
                            parameters, SecretBytes.copyFrom(material, InsecureSecretKeyAccess.get()))));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has AES-GCM", e);
        }
    }
}
