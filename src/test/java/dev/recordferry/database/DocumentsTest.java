package dev.recordferry.database;

import static org.assertj.core.api.Assertions.assertThat;

import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
