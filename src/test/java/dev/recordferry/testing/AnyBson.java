package dev.recordferry.testing;

import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDbPointer;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonJavaScript;
import org.bson.BsonJavaScriptWithScope;
import org.bson.BsonMaxKey;
import org.bson.BsonMinKey;
import org.bson.BsonNull;
import org.bson.BsonObjectId;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonSymbol;
import org.bson.BsonTimestamp;
import org.bson.BsonType;
import org.bson.BsonUndefined;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/** Documents of every BSON type, with the values and names that are easiest to get wrong. */
public final class AnyBson {
    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "a.b",
            "$",
            "$a",
            "$oid",
            "$$oid",
            "$date",
            "$numberLong",
            "$code",
            "$scope",
            "$ref",
            "$id",
            "$type",
            "$regex",
            "$textScore",
            "$literal",
            "0",
            "\\N",
            "\"\\\t\n\r\b\f\u000b\u007f",
            "Zoë हिन्दी 😀 \uFFFD",
            "{{x}} ${y}");
    private static final long[] LONGS = {
        0,
        1,
        -1,
        Integer.MAX_VALUE,
        Integer.MAX_VALUE + 1L,
        Integer.MIN_VALUE,
        Integer.MIN_VALUE - 1L,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        253_402_300_799_999L,
        253_402_300_800_000L,
        0x7ff8000000000000L,
        0x7ff8000000000001L,
        0xfff8000000000000L,
        0x7ff0000000000000L,
        0xfff0000000000000L,
        0x3ff0000000000000L,
        0x4202a05f20000000L
    };
    private static final List<String> DECIMALS = List.of(
            "0",
            "-0",
            "1.50",
            "-0.00",
            "0E+3",
            "1E+6111",
            "1E-6176",
            "NaN",
            "-NaN",
            "Infinity",
            "-Infinity",
            "9".repeat(34));

    private static final List<BsonType> TYPES = List.copyOf(EnumSet.complementOf(EnumSet.of(BsonType.END_OF_DOCUMENT)));

    private final Random random;

    public AnyBson(long seed) {
        this.random = new Random(seed);
    }

    /** One field of each type, and some more. */
    public RawBsonDocument document(BsonValue id) {
        BsonDocument document = new BsonDocument("_id", id);
        if (random.nextBoolean()) {
            document.putAll(fields(1));
        }
        TYPES.forEach(type -> document.append(type.name(), value(type, 3)));
        return new RawBsonDocument(document, new BsonDocumentCodec());
    }

    private BsonDocument fields(int depth) {
        BsonDocument document = new BsonDocument();
        for (int n = random.nextInt(4); n > 0; n--) {
            document.append(name(), any(depth));
        }
        return document;
    }

    private BsonValue any(int depth) {
        return depth == 0 ? new BsonInt32(7) : value(TYPES.get(random.nextInt(TYPES.size())), depth - 1);
    }

    private BsonValue value(BsonType type, int depth) {
        return switch (type) {
            case DOUBLE -> new BsonDouble(Double.longBitsToDouble(number()));
            case STRING -> new BsonString(text());
            case DOCUMENT -> fields(depth);
            case ARRAY ->
                new BsonArray(Stream.generate(() -> any(depth))
                        .limit(random.nextInt(4))
                        .toList());
            case BINARY ->
                new BsonBinary(new byte[] {0, 2, 4, 5, -128}[random.nextInt(5)], bytes(16 * random.nextInt(2)));
            case UNDEFINED -> new BsonUndefined();
            case OBJECT_ID -> new BsonObjectId(new ObjectId(bytes(12)));
            case BOOLEAN -> BsonBoolean.valueOf(random.nextBoolean());
            case DATE_TIME -> new BsonDateTime(random.nextBoolean() ? number() : random.nextLong(1L << 42));
            case REGULAR_EXPRESSION -> new BsonRegularExpression(name(), random.nextBoolean() ? "" : "im");
            case DB_POINTER -> new BsonDbPointer(name(), new ObjectId(bytes(12)));
            case JAVASCRIPT -> new BsonJavaScript(text());
            case SYMBOL -> new BsonSymbol(text());
            case JAVASCRIPT_WITH_SCOPE -> new BsonJavaScriptWithScope(text(), fields(depth));
            case INT32 -> new BsonInt32((int) number());
            case TIMESTAMP -> new BsonTimestamp(number());
            case INT64 -> new BsonInt64(number());
            case DECIMAL128 -> new BsonDecimal128(Decimal128.parse(DECIMALS.get(random.nextInt(DECIMALS.size()))));
            case MIN_KEY -> new BsonMinKey();
            case MAX_KEY -> new BsonMaxKey();
            default -> BsonNull.VALUE;
        };
    }

    private long number() {
        return random.nextInt(4) == 0 ? random.nextLong() : LONGS[random.nextInt(LONGS.length)];
    }

    private String name() {
        return TEXTS.get(random.nextInt(TEXTS.size()));
    }

    private String text() {
        return name() + (random.nextBoolean() ? "" : "\0" + name());
    }

    private byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
