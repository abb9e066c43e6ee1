package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.exporter.ExporterStatus;
import dev.recordferry.follow.FollowerStatus;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.model.Digest;
import dev.recordferry.model.Problem;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Records are stored and printed as JSON under their components' names, so renaming a component changes a format. */
class StoredNamesTest {
    private static final Map<String, Class<?>> DOCUMENTS = Map.of(
            "manifest", Manifest.class,
            "heartbeat", Heartbeat.class,
            "ledger", ImporterState.class,
            "status.exporters", ExporterStatus.class,
            "status.importers", ImporterStatus.class,
            "status.followers", FollowerStatus.class,
            "status.backfills", BackfillStatus.class);

    /** The ledger compares definitions with {@code equals}, so even a new component of a table needs thought. */
    @Test
    void jsonMembersAndEnumConstantsAreThoseOfTheFormats() throws IOException {
        assertThat(DOCUMENTS.entrySet().stream().flatMap(document -> paths(document.getKey(), document.getValue())))
                .containsExactlyInAnyOrderElementsOf(
                        Files.readAllLines(Path.of("src/test/resources/released/json-names.txt")));
    }

    @Test
    void digestsInSlotNamesAndLedgersStayTheSame() {
        assertThat(Digest.of("shop/gelöscht")).isEqualTo("f7d0d10d-f2ed-392e-ae37-750fd064c440");
    }

    private static Stream<String> paths(String path, Type type) {
        if (type instanceof ParameterizedType container) {
            return Arrays.stream(container.getActualTypeArguments()).flatMap(element -> paths(path, element));
        }
        Class<?> plain = (Class<?>) type;
        // A problem is printed as its message.
        if (plain.isRecord() && plain != Problem.class) {
            return Arrays.stream(plain.getRecordComponents())
                    .flatMap(member -> paths(path + "." + member.getName(), member.getGenericType()));
        }
        return Stream.of(plain.isEnum() ? path + " " + Arrays.toString(plain.getEnumConstants()) : path);
    }
}
