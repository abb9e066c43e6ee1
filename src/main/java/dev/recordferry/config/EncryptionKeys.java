package dev.recordferry.config;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;

/**
 * The value of {@code encryptionKey}: keys of 256 bits in hexadecimal, separated by commas.
 *
 * @param all empty if the stream is not encrypted. The first encrypts, and any of them decrypts.
 */
public record EncryptionKeys(List<Secret> all) {
    public static final EncryptionKeys NONE = new EncryptionKeys(List.of());

    public static final int BYTES = 32;

    /** A new key, as the setting takes it. */
    public static String generate() {
        byte[] key = new byte[BYTES];
        new SecureRandom().nextBytes(key);
        return HexFormat.of().formatHex(key);
    }
}
