package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.codec.RecordDecoder;
import dev.recordferry.stream.codec.RecordEncoder;
import dev.recordferry.testing.Sync;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.commons.io.FileUtils;

/** The encoder and decoder of data files, against Jackson and against damage. */
class RecordCodecTest {
    private static final Layout LAYOUT = Layout.ofRows(Table.of(
            new TableName("", "t"),
            List.of(
                    Column.of("n", DataType.of("int", DataType.Kind.INTEGER)),
                            Column.of("a \"b\"\n", DataType.of("text", DataType.Kind.TEXT)),
                    Column.of("é", DataType.of("boolean", DataType.Kind.BOOLEAN)),
                            Column.of("z", DataType.of("text", DataType.Kind.TEXT))),
            List.of()));

    @Provide
    Arbitrary<List<List<String>>> rows() {
        Arbitrary<String> awkward = Arbitraries.of(
                "\\",
                "\"",
                "\t",
                "\n",
                "\r",
                "\013",
                "\0",
                "\037",
                "\177",
                "\\N",
                "N",
                "🐪",
                "é",
                "plain text of some length",
                "0",
                "-",
                "7",
                "t",
                "f",
                "null");
        Arbitrary<String> value = Arbitraries.oneOf(
                        awkward.list().ofMaxSize(6).map(parts -> String.join("", parts)),
                        Arbitraries.longs().map(String::valueOf))
                .injectNull(0.1);
        return value.list().ofSize(4).list().ofMinSize(1).ofMaxSize(20);
    }

    @Property(tries = 60)
    void recordsLongerThanTheBuffersComeBackTheSame(@ForAll("rows") List<List<String>> rows, @ForAll long seed)
            throws IOException {
        Random random = new Random(seed);
        List<List<String>> longer = rows.stream()
                .map(row -> row.stream()
                        .map(value -> value == null || random.nextInt(4) > 0
                                ? value
                                : value.repeat(random.nextInt(300_000) / (value.length() + 1)))
                        .toList())
                .toList();
        ByteArrayOutputStream streamed = new ByteArrayOutputStream();
        longer.forEach(row ->
                RecordEncoder.stream(LAYOUT, Lines.join(row), (json, length) -> streamed.write(json, 0, length)));

        assertThat(decode(streamed.toByteArray()))
                .containsExactlyElementsOf(longer.stream().map(Lines::join).toList());
        assertThat(decode(encode(longer)))
                .containsExactlyElementsOf(longer.stream().map(Lines::join).toList());
        assertThatThrownBy(() -> decode(Arrays.copyOf(streamed.toByteArray(), streamed.size() - 1)))
                .isInstanceOf(RecordDecoder.Malformed.class);
    }

    private static byte[] encode(List<List<String>> rows) {
        RecordEncoder encoder = new RecordEncoder(LAYOUT);
        encoder.begin(false);
        rows.forEach(row -> encoder.add(Lines.join(row)));
        return Arrays.copyOf(encoder.buffer(), encoder.length());
    }

    private static List<byte[]> decode(byte[] json) throws IOException {
        RecordDecoder decoder = new RecordDecoder(
                new ByteArrayInputStream(json),
                LAYOUT,
                () -> FileUtils.getTempDirectory().toPath().resolve("long-record-" + UUID.randomUUID()));
        List<byte[]> lines = new ArrayList<>();
        for (byte[] line = decoder.next(); line != null; line = decoder.next()) {
            lines.add(line);
        }
        return lines;
    }

    @Property(tries = 500)
    void whatIsEncodedIsJsonAndDecodesToTheSameLines(@ForAll("rows") List<List<String>> rows) throws IOException {
        byte[] json = encode(rows);

        assertThat(decode(json))
                .containsExactlyElementsOf(rows.stream().map(Lines::join).toList());
        List<JsonNode> records = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(json)
                .readAll();
        for (int i = 0; i < rows.size(); i++) {
            assertThat(Lines.split(Lines.join(rows.get(i)))).isEqualTo(rows.get(i));
            assertThat(records.get(i)
                            .valueStream()
                            .map(value -> value.isNull()
                                    ? null
                                    : value.isBoolean() ? value.asText().substring(0, 1) : value.asText())
                            .toList())
                    .isEqualTo(rows.get(i));
        }
    }

    @Property(tries = 3000)
    void damagedInputIsRefusedOrGivesWellFormedLines(@ForAll("rows") List<List<String>> rows, @ForAll long seed)
            throws IOException {
        Random random = new Random(seed);
        byte[] json = encode(rows);
        byte[] signs = "\"\\\n\t{},:u0-ntf".getBytes(UTF_8);
        for (int i = random.nextInt(3); i >= 0; i--) {
            json[random.nextInt(json.length)] =
                    random.nextBoolean() ? signs[random.nextInt(signs.length)] : (byte) random.nextInt();
        }
        try {
            for (byte[] line :
                    decode(random.nextInt(5) == 0 ? Arrays.copyOf(json, random.nextInt(json.length)) : json)) {
                assertThat(Lines.split(line)).hasSize(4);
                assertThat(line).doesNotContain('\n', '\r');
            }
        } catch (RecordDecoder.Malformed refused) {
            assertThat(refused).hasMessageContaining("record");
        }
    }

    @Example
    void recordsLargerThanTheBufferAreWhole() throws IOException {
        List<List<String>> rows = List.of(
                List.of("1", "\"\001".repeat(200_000), "t", ""),
                List.of("2", "", "f", "x".repeat(131_050)),
                List.of("3", "", "f", ""));
        assertThat(decode(encode(rows)))
                .containsExactlyElementsOf(rows.stream().map(Lines::join).toList());
    }

    @Property(tries = 2000)
    void aManifestWithAnyByteChangedIsRefused(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] bytes = Sync.text(FormatOneTest.FIXTURE.resolve("shop/runs/0000000002.json"))
                .getBytes(UTF_8);
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 + random.nextInt(255));
        assertThatThrownBy(() -> ManifestFile.read(bytes, 2, "here")).isInstanceOf(FerryException.class);
    }
}
