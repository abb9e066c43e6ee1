package dev.recordferry.masking.documents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.lang3.ArrayUtils;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonJavaScriptWithScope;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldMasksTest extends CollectionExport {
    private static final String ANN = """
            {"_id": 1, "email": "ann@corp.test", "plan": "gold", "profile": {"phones": ["+49 30 901820"], "lang": "de"}}""";
    private static final String[] LINES = {
        "users.email=email", "users.profile.phones=phone", "users.plan=keep", "users.profile.lang=keep"
    };

    @Test
    void aPathReachesNestedFieldsAndAllElseStays() {
        BsonDocument masked = export(ANN, LINES);

        assertThat(masked.keySet()).containsExactly("_id", "email", "plan", "profile");
        assertThat(masked.getString("email").getValue()).matches(".+@example\\.(com|org|net)");
        assertThat(masked.toJson()).contains("gold", "\"de\"", "555").doesNotContain("ann@", "901820");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            number     | 12345                                             | INT32
            hash       | {"$numberLong": "12345"}                          | INT64
            digits     | 12345.0                                           | DOUBLE
            number     | 0.125                                             | DOUBLE
            number     | {"$numberDecimal": "19.99"}                       | DECIMAL128
            date       | {"$date": "1985-03-04T05:06:07.089Z"}             | DATE_TIME
            hash       | {"$oid": "65a1b2c3d4e5f60718293a4b"}              | OBJECT_ID
            uuid       | {"$uuid": "123e4567-e89b-12d3-a456-426614174000"} | BINARY
            hash       | {"$binary": {"base64": "AQID", "subType": "00"}}  | BINARY
            value(7)   | 12345                                             | INT32
            phone      | 4930901820                                        | STRING
            text       | {"$symbol": "secret"}                             | STRING
            email      | {"$oid": "65a1b2c3d4e5f60718293a4b"}              | NULL
            hash       | true                                              | NULL
            text       | {"$code": "secret()"}                             | NULL
            part(^(a), hash) | "ab"                                        | STRING
            coordinate | 52.520008                                         | DOUBLE
            username   | "ann"                                             | STRING
            characters | "DE89 3704"                                       | STRING
            null       | [1, {"a": 2}]                                     | NULL
            """)
    void noValueOfAnyTypeLeavesAsItWas(String rule, String json, BsonType type) {
        String document = Documents.json(BsonDocument.parse("{_id: 1, v: " + json + "}"));

        BsonValue masked = export(document, "users.v=" + rule).get("v");

        assertThat(masked.getBsonType()).isEqualTo(type);
        assertThat(masked).isNotEqualTo(Documents.parse(document).get("v"));
    }

    @Test
    void referencesToAMaskedIdStillHold() {
        BsonDocument masked = export(
                "{\"_id\": 77, \"a\": {\"$numberLong\": \"77\"}, \"b\": [77.0]}",
                "users._id=hash",
                "users.a=hash",
                "users.b=hash");

        int id = masked.getInt32("_id").getValue();
        assertThat(id).isNotEqualTo(77);
        assertThat(masked.get("a")).isEqualTo(new BsonInt64(id));
        assertThat(masked.getArray("b")).containsExactly(new BsonDouble(id));
    }

    @Test
    void anObjectIdAndItsDigitsGetOneHash() {
        String digits = "65a1b2c3d4e5f60718293a4b";

        BsonDocument masked =
                export("{\"_id\": {\"$oid\": \"%s\"}, \"ref\": \"%1$s\"}".formatted(digits), "users.*=hash");

        assertThat(masked.getString("ref").getValue())
                .isEqualTo(masked.getObjectId("_id").getValue().toHexString())
                .isNotEqualTo(digits);
    }

    @ParameterizedTest
    @CsvSource({"*.profile.lang, profile", "users.*.lang, users.archive", "users.profile.lang, users.profile"})
    void noOtherCollectionTakesADottedLineAway(String line, String other) {
        others = List.of(TableListing.of(new TableName("", other)));

        assertThat(export(ANN, ArrayUtils.add(ArrayUtils.remove(LINES, 3), line + "=null"))
                        .getDocument("profile")
                        .get("lang"))
                .isEqualTo(BsonNull.VALUE);
    }

    @Test
    void theFirstRunAsksAboutEveryFieldAtAnyDepth() {
        assertThatThrownBy(() -> export(ANN, "users.email=email", "users.profile/lang=keep"))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("recordferry.exporters.e.mask.users.profile/phones=phone", "users.plan=");
    }

    @Test
    void newFieldsStopTheExportUntilTheyHaveARuleWhichOutdatesNothing() {
        export(ANN, LINES);
        List<String> later = List.of(
                ANN,
                "{\"_id\": 2, \"profile\": {\"bio\": \"secret\"}}",
                "{\"_id\": 3, \"seen\": {\"bob@corp.test\": {}}, \"note\": null}");

        assertThatThrownBy(() -> export(later, LINES))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("users.profile/bio=", "users.seen=")
                .hasMessageNotContainingAny("secret", "bob", "note");

        assertThat(export(later, ArrayUtils.addAll(LINES, "users.profile/bio=text", "users.*=keep"))
                        .toString())
                .doesNotContain("secret");
        assertThat(masks.outdatesRuns()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "users.plan=text",
        "users.profile=text",
        "users._id=hash",
        "users.email=hash",
        "users.email=keep",
        "users.profile/phones/0=keep"
    })
    void aLineThatChangesWhatHasLeftOutdatesTheRuns(String line) {
        export(ANN, LINES);

        export(ANN, ArrayUtils.add(LINES, line));

        assertThat(masks.outdatesRuns()).isTrue();
    }

    @Test
    void aFieldThatLosesItsRuleStopsTheExport() {
        export(ANN, LINES);

        assertThatThrownBy(() -> export(ANN, ArrayUtils.remove(LINES, 0))).hasMessageContaining("users.email=email");
    }

    @ParameterizedTest
    @CsvSource({
        "users.plan=scramble, there is no such rule",
        "users._id=name, users._id cannot take name",
        "users.plan=null, users.plan cannot take null"
    })
    void aLineThatCannotHoldIsRefused(String line, String message) {
        indexes = List.of(index("u", Constraint.Kind.UNIQUE_INDEX, "{key: {plan: 1}, unique: true}"));

        assertThatThrownBy(() -> export(ANN, ArrayUtils.add(LINES, line)))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(message);
    }

    @Test
    void definitionsThatQuoteOrPresumeMaskedValuesStayBehind() {
        indexes = List.of(
                index(
                        "plain",
                        Constraint.Kind.INDEX,
                        "{key: {email: 1}, partialFilterExpression: {email: {$exists: true}, plan: 'gold'}}"),
                index(
                        "quoting",
                        Constraint.Kind.INDEX,
                        "{key: {plan: 1}, partialFilterExpression: {$or: [{email: 'ann@corp.test'}]}}"),
                index("expiring", Constraint.Kind.INDEX, "{key: {'profile.phones': 1}, expireAfterSeconds: 5}"),
                index("validator", Constraint.Kind.CHECK, "{validator: {email: {$ne: 'ann@corp.test'}}}"));

        export(ANN, LINES);

        assertThat(masks.of(USERS).omittedConstraints()).containsExactly("quoting", "expiring", "validator");
    }

    /** Whatever shape a document has, a marker below a masked field does not leave. */
    @Property(tries = 60)
    void nothingBelowAMaskedFieldLeaves(@ForAll long seed) {
        last = null;
        Random random = new Random(seed);
        BsonDocument document = new BsonDocument("_id", new BsonInt32(1))
                .append("open", new BsonArray(List.of(new BsonDocument("hidden", nested(random, 4)))));

        assertThat(export(
                                Documents.json(document),
                                "users.open/hidden="
                                        + List.of("text", "hash", "date", "number", "email")
                                                .get(random.nextInt(5)))
                        .toJson())
                .doesNotContain("MARKER");
    }

    private static BsonValue nested(Random random, int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(5)) {
            case 0 -> new BsonString("MARKER");
            case 1 -> new BsonArray(List.of(nested(random, depth - 1), nested(random, depth - 1)));
            case 2 -> new BsonDocument("MARKER " + random.nextInt(), nested(random, depth - 1));
            case 3 -> new BsonJavaScriptWithScope("MARKER", new BsonDocument("a", nested(random, depth - 1)));
            default -> new BsonDocument("a", nested(random, depth - 1)).append("b", nested(random, depth - 1));
        };
    }
}
