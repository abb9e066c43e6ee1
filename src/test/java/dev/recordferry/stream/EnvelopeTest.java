package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.config.Secret;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    private static final Envelope ENVELOPE = new Envelope(new EncryptionKeys(List.of(new Secret(EncryptionTest.KEY))));

    private static byte[] open(byte[] ciphertext) throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        ENVELOPE.decrypt("data/x", new ByteArrayInputStream(ciphertext), plain);
        return plain.toByteArray();
    }

    @Property(tries = 150)
    void anyChangeOrCutIsRefused(@ForAll @IntRange(max = 20_000) int length, @ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] plain = new byte[length];
        random.nextBytes(plain);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ENVELOPE.encrypt("data/x", new ByteArrayInputStream(plain), out);
        byte[] ciphertext = out.toByteArray();
        byte[] changed = ciphertext.clone();
        changed[random.nextInt(random.nextBoolean() ? 60 : ciphertext.length)] ^= (byte) (1 << random.nextInt(8));

        assertThat(open(ciphertext)).isEqualTo(plain);
        for (byte[] bad : List.of(
                changed,
                Arrays.copyOf(ciphertext, random.nextInt(ciphertext.length)),
                Arrays.copyOf(ciphertext, Math.min(ciphertext.length - 1, 12 + 4096)),
                Arrays.copyOf(ciphertext, ciphertext.length + 1))) {
            assertThatThrownBy(() -> open(bad)).isInstanceOfAny(Envelope.NotAuthentic.class, Envelope.UnknownKey.class);
        }
    }

    @Test
    void versionOneOpens() throws IOException {
        assertThat(open(Files.readAllBytes(Path.of("src/test/resources/envelope-1/object"))))
                .isEqualTo("Two segments. ".repeat(400).getBytes(UTF_8));
    }
}
