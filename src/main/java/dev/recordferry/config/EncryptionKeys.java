package dev.recordferry.config;

import dev.recordferry.config.syntax.InvalidValueException;
import dev.recordferry.config.syntax.Section;
import dev.recordferry.config.syntax.ValueSyntax;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * The value of {@code encryptionKey}: keys of 256 bits in hexadecimal, parted by commas.
 *
 * @param all none if the stream is not encrypted. The first encrypts, and each decrypts.
 */
public record EncryptionKeys(List<Secret> all) {
    public static final EncryptionKeys NONE = new EncryptionKeys(List.of());

    private static final int BYTES = 32;

    /** A new key, as the setting takes it. */
    public static String generate() {
        byte[] key = new byte[BYTES];
        new SecureRandom().nextBytes(key);
        return HexFormat.of().formatHex(key);
    }

    /** An empty value is refused, or a variable that was left empty would switch encryption off. */
    public static EncryptionKeys read(Section section) {
        return section.ifPresent("encryptionKey", ValueSyntax.HIDDEN, text -> {
                    List<String> keys = List.of(StringUtils.split(text, ", \t\r\n"));
                    if (keys.isEmpty()
                            || !keys.stream().allMatch(key -> key.matches("\\p{XDigit}{" + 2 * BYTES + "}"))) {
                        throw new InvalidValueException("A key is " + 2 * BYTES
                                + " hexadecimal digits, as the command `key` prints them. Part several by commas.");
                    }
                    return new EncryptionKeys(keys.stream().map(Secret::new).toList());
                })
                .orElse(NONE);
    }
}
