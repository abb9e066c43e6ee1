package dev.recordferry.database.bson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.model.Lines;
import dev.recordferry.testing.AnyBson;
import dev.recordferry.testing.MongoDb;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"$oid": "65a1b2c3d4e5f60718293a4b"} | 65a1b2c3d4e5f60718293a4b
            "abcdefabcdefabcdefabcdef"           | "abcdefabcdefabcdefabcdef"
            "alice"                              | alice
            "42"                                 | "42"
            "null"                               | "null"
            42                                   | 42
            42.0                                 | 42.0
            {"$numberLong": "42"}                | {"$numberLong": "42"}
            {"$numberLong": "4200000000"}        | 4200000000
            {"b": 1, "a": null}                  | {"b": 1, "a": null}
            """)
    void eachIdHasItsOwnKey(String json, String key) {
        BsonValue id = BsonDocument.parse("{\"_id\": " + json + "}").get("_id");

        assertThat(Documents.key(id)).isEqualTo(key);
        assertThat(Documents.id(key)).isEqualTo(id);
    }

    @Property(tries = 2000)
    void anyDocumentComesBackByteForByte(@ForAll long seed) {
        RawBsonDocument document = new AnyBson(seed).document(new BsonInt64(seed));
        byte[] line = Documents.line(document);

        assertThat(MongoDb.exactly(Documents.document(line))).isEqualTo(MongoDb.exactly(document));
        assertThat(Documents.line(Documents.parse(Lines.split(line).get(1)))).isEqualTo(line);
    }

    /** The driver stands for any other reader and writer of Extended JSON. */
    @Test
    void theSpellingIsExtendedJson() {
        BsonDocument document = BsonDocument.parse("""
                {a: [1, {$numberLong: '2'}, 3.0, -0.0, {$numberDouble: 'NaN'}, {$numberDecimal: '1.50'}, 'x', true, null, {},
                     {$oid: '65a1b2c3d4e5f60718293a4b'}, {$date: 1500}, {$date: -1}, {$timestamp: {t: 1, i: 2}}, /a/i,
                     {$binary: {base64: 'AAE=', subType: '02'}}, {$symbol: 's'}, {$code: 'c'}, {$code: 'c', $scope: {v: 1}},
                     {$dbPointer: {'$ref': 'c', '$id': {'$oid': '65a1b2c3d4e5f60718293a4b'}}}, {$undefined: true}, {$minKey: 1}, {$maxKey: 1}]}""");
        String canonical = document.toJson(
                JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build());

        assertThat(BsonDocument.parse(Documents.json(document))).isEqualTo(document);
        assertThat(Documents.parse(canonical)).isEqualTo(document);
    }

    @Test
    void theIdComesFirst() {
        assertThat(Lines.split(Documents.line(BsonDocument.parse("{b: 1, _id: 2, a: 3}"))))
                .containsExactly("2", "{\"_id\": 2, \"b\": 1, \"a\": 3}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {_id: 1, v: 'zz'}           | 7a7a     | c328     | not UTF-8
            {_id: 1, zz: 1}             | 7a7a     | eda0     | not UTF-8
            {_id: 1, v: {y: 1, z: 1}}   | 7a       | 79       | two fields of one name
            {_id: 1, v: [1, 2]}         | 103100   | 103700   | misnumbered
            {_id: 1, v: /a/im}          | 696d     | 6d69     | out of order
            {_id: 1, v: {$numberDecimal: 'NaN'}} | 007c | 017c | irregular encoding
            """)
    void whatWouldNotComeBackIsRefused(String json, String sound, String unsound, String flaw) {
        byte[] bson = HexFormat.of()
                .parseHex(MongoDb.exactly(RawBsonDocument.parse(json)).replace(sound, unsound));

        assertThatThrownBy(() -> Documents.line(new RawBsonDocument(bson))).hasMessageContaining(flaw);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{",
                "{} {}",
                "{\"a\": {\"$oid\": \"secret\"}}",
                "{\"a\": {\"$date\": 5}}",
                "{\"a\": 1, \"$oid\": 1}",
                "{\"a\": 99999999999999999999}"
            })
    void textThatIsNoDocumentIsRefused(String json) {
        assertThatThrownBy(() -> Documents.parse(json)).hasMessage("A document has text that is not Extended JSON.");
    }
}
