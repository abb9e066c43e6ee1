package dev.recordferry.database.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.postgres.read.SnapshotTransactions;
import dev.recordferry.model.FerryException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PgOutputTest {
    private static final class Keys implements ChangeLog.KeySink {
        final List<String> seen = new ArrayList<>();

        @Override
        public void add(byte[] key) {
            seen.add(new String(key, UTF_8));
        }

        @Override
        public void requireScan() {
            seen.add("gave up");
        }
    }

    /** Begin of transaction 5; table 1 with the text key k; an update from key a to key b; commit. */
    private static List<byte[]> messages() {
        return Stream.of(
                        "42" + "00".repeat(16) + "00000005",
                        "5200000001" + "7000" + "7400" + "640001" + "016b00" + "00000019ffffffff",
                        "5500000001" + "4b0001740000000161" + "4e0001740000000162",
                        "4300" + "00".repeat(15) + "09" + "00".repeat(8))
                .map(HexFormat.of()::parseHex)
                .toList();
    }

    private static PgOutput decoder(String snapshot, Keys keys) {
        return new PgOutput(
                SnapshotTransactions.parse(snapshot),
                Map.of(1L, new PgOutput.Followed(List.of("k"), List.of(25L), keys)),
                3);
    }

    @Example
    void idsAreComparedAcrossTheirWrapAround() {
        SnapshotTransactions snapshot = SnapshotTransactions.parse("4294967290:4294967300:4294967291,4294967299");
        assertThat(IntStream.of(-7, -5, -1, 3, 4, 9).mapToObj(snapshot::sees))
                .containsExactly(true, false, true, false, false, false);
    }

    @Example
    void onlyWhatTheSnapshotSeesGivesKeysAndMovesThePosition() {
        for (String snapshot : List.of("6:6:", "5:6:5")) {
            Keys keys = new Keys();
            PgOutput decoder = decoder(snapshot, keys);
            messages().forEach(message -> decoder.accept(ByteBuffer.wrap(message)));

            assertThat(keys.seen).isEqualTo(snapshot.equals("6:6:") ? List.of("a", "b") : List.of());
            assertThat(decoder.stoppedAt())
                    .isEqualTo(snapshot.equals("6:6:") ? OptionalLong.empty() : OptionalLong.of(3));
        }
    }

    @Property(tries = 3000)
    void aDamagedMessageIsRefusedOrReadAsAnother(@ForAll long seed) {
        Random random = new Random(seed);
        List<byte[]> messages = messages();
        byte[] damaged = messages.get(random.nextInt(messages.size()));
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
        Keys keys = new Keys();
        PgOutput decoder = decoder("6:6:", keys);
        try {
            messages.forEach(message -> decoder.accept(ByteBuffer.wrap(
                    message, 0, random.nextInt(9) == 0 ? random.nextInt(message.length) : message.length)));
            assertThat(keys.seen).hasSizeLessThan(6);
        } catch (FerryException refused) {
            assertThat(refused).hasMessageContaining("capture=scan");
        }
    }
}
