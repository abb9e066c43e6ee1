package dev.recordferry.follow.position;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoNamespace;
import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.model.FerryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PositionFileTest {
    private static final Path FIXTURE = Path.of("src/test/resources/follower-format-1/orders.oplog");
    private static final MongoNamespace ORDERS = new MongoNamespace("shop.orders");
    private static final FollowerPosition POSITION = new FollowerPosition(
            "65a1b2c3d4e5f60718293a4b",
            new BsonTimestamp(1_790_000_000, 4),
            BsonDocument.parse("{_data: '826AB13B90000000012B0429296E1404'}"),
            false,
            new BsonInt64(7));

    private static Optional<FollowerPosition> read(byte[] content, MongoNamespace namespace) throws IOException {
        Path file = Files.write(Files.createTempFile("position", ""), content);
        try {
            return new PositionFile(file, namespace).read();
        } finally {
            Files.delete(file);
        }
    }

    @Test
    void formatOneIsWrittenAndReadAlsoAfterAnEditorSavedIt(@TempDir Path folder) throws IOException {
        try (PositionFile file = new PositionFile(folder.resolve("new/position"), ORDERS)) {
            file.lock();
            file.save(POSITION);
        }
        assertThat(folder.resolve("new/position")).hasContent(Files.readString(FIXTURE));
        String edited = "\uFEFF" + Files.readString(FIXTURE).replace(", ", ",\r\n  ");
        assertThat(read(edited.getBytes(UTF_8), ORDERS)).contains(POSITION);
        assertThat(POSITION.time()).isEqualTo(Instant.ofEpochSecond(0x6AB13B90));
    }

    @Property(tries = 300)
    void damageNeverGivesAnotherPositionOrAFreshStart(
            @ForAll @IntRange(max = 9999) int place, @ForAll byte value, @ForAll boolean cut) throws IOException {
        byte[] content = Files.readAllBytes(FIXTURE);
        content[place % content.length] = value;
        try {
            assertThat(read(cut ? Arrays.copyOf(content, place % content.length) : content, ORDERS))
                    .contains(POSITION);
        } catch (FerryException e) {
            assertThat(e).hasMessageFindingMatch("is damaged|newer RecordFerry");
        }
    }

    @Test
    void anotherCollectionsFileIsRefused() {
        assertThatThrownBy(() -> read(Files.readAllBytes(FIXTURE), new MongoNamespace("shop.users")))
                .hasMessageContaining("belongs to shop.orders, not to shop.users");
    }
}
