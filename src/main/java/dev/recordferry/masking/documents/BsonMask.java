package dev.recordferry.masking.documents;

import static java.util.stream.Collectors.joining;

import dev.recordferry.masking.rules.Rules;
import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.DataType;
import dev.recordferry.model.DataType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonBinary;
import org.bson.BsonBinarySubType;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/**
 * One rule for values of any BSON type, since a field has no declared type. A value keeps its type if the rule supports
 * it. Otherwise a number is masked as a string, and anything else becomes null.
 */
public final class BsonMask {
    private static final int OBJECT_ID_DIGITS = 24;
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    /** Up to here a double holds every integer, also after masking. */
    private static final double WHOLE_DOUBLES = 1e15;

    private static final Map<Kind, Integer> SIZES = Map.of(Kind.INTEGER, 64, Kind.FLOAT, 64);

    private final String rule;
    private final Map<Kind, CompiledRule> byKind = new EnumMap<>(Kind.class);

    /** Throws {@link UnsuitableRuleException} if the rule supports no type. */
    public BsonMask(String rule, Rules rules) {
        this.rule = rule;
        List<UnsuitableRuleException> refusals = new ArrayList<>();
        for (Kind kind : List.of(
                Kind.TEXT, Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL, Kind.BOOLEAN, Kind.DATE, Kind.UUID, Kind.BINARY)) {
            DataType type = new DataType(kind.name().toLowerCase(Locale.ROOT), kind, SIZES.get(kind), null, false);
            try {
                byKind.put(kind, rules.forValue(rule, new ValueType(type, "", List.of(), false)));
            } catch (UnsuitableRuleException notThisKind) {
                refusals.add(notThisKind);
            }
        }
        if (byKind.isEmpty()) {
            throw refusals.get(0);
        }
    }

    /** Whether it masks this object or array as one value. */
    boolean takesWhole(BsonValue value) {
        return rule.equals(Rules.NULL) || (masksCoordinates() && GeoJson.isCoordinates(value));
    }

    private boolean masksCoordinates() {
        return rule.equals(GeoJson.RULE);
    }

    /** Whether values of this kind keep their type and, if they are unique, stay distinct. */
    boolean suits(Kind kind, boolean unique) {
        CompiledRule masker = byKind.get(kind);
        return masker != null && (!unique || masker.distinct() != CompiledRule.Distinct.NO);
    }

    public boolean keepsDistinct() {
        return byKind.values().stream().anyMatch(masker -> masker.distinct() != CompiledRule.Distinct.NO);
    }

    /** All that its results depend on, for the fingerprint. */
    String basis() {
        return byKind.values().stream().map(CompiledRule::basis).collect(joining());
    }

    BsonValue apply(BsonValue value) {
        if (masksCoordinates() && GeoJson.isCoordinates(value)) {
            return GeoJson.moved(value.asArray(), degrees -> {
                String digits = BigDecimal.valueOf(degrees).toPlainString();
                return Double.parseDouble(as(Kind.FLOAT, digits).orElseThrow());
            });
        }
        Optional<BsonValue> masked = switch (value.getBsonType()) {
            case STRING -> string(value.asString().getValue());
            case SYMBOL -> text(value.asSymbol().getSymbol());
            case INT32, INT64 -> masksCoordinates() ? floating(value.asNumber().doubleValue()) : integer(value);
            case DOUBLE -> floating(value.asDouble().getValue());
            case DECIMAL128 -> decimal(value.asDecimal128().getValue());
            case BOOLEAN ->
                as(Kind.BOOLEAN, value.asBoolean().getValue() ? "t" : "f")
                        .map(flag -> BsonBoolean.valueOf(flag.equals("t")));
            case DATE_TIME -> date(value.asDateTime().getValue());
            case BINARY -> binary(value.asBinary());
            case OBJECT_ID -> objectId(value.asObjectId().getValue());
            default -> Optional.empty();
        };
        return masked.orElse(BsonNull.VALUE);
    }

    private Optional<String> as(Kind kind, String value) {
        return Optional.ofNullable(byKind.get(kind)).map(masker -> masker.apply(value));
    }

    /** An ObjectId that is stored as a hexadecimal string still matches the masked ObjectId. */
    private Optional<BsonValue> string(String value) {
        return rule.equals("hash") && ObjectId.isValid(value)
                ? objectId(new ObjectId(value))
                        .map(id -> new BsonString(id.asObjectId().getValue().toHexString()))
                : text(value);
    }

    private Optional<BsonValue> text(String value) {
        return as(Kind.TEXT, value).map(BsonString::new);
    }

    /** An int and a long of one value get one mask, so references between them hold. */
    private Optional<BsonValue> integer(BsonValue value) {
        String digits = Long.toString(value.asNumber().longValue());
        return as(Kind.INTEGER, digits)
                .map(Long::valueOf)
                .<BsonValue>map(number -> value.isInt32() && number == number.intValue()
                        ? new BsonInt32(number.intValue())
                        : new BsonInt64(number))
                .or(() -> text(digits));
    }

    /** JavaScript stores its integers as doubles, and those are masked like any integer. */
    private Optional<BsonValue> floating(double value) {
        if (!Double.isFinite(value)) {
            return Optional.empty();
        }
        boolean whole = value == Math.rint(value) && Math.abs(value) < WHOLE_DOUBLES;
        String digits =
                whole ? Long.toString((long) value) : BigDecimal.valueOf(value).toPlainString();
        return (whole ? as(Kind.INTEGER, digits) : Optional.<String>empty())
                .or(() -> as(Kind.FLOAT, digits))
                .or(() -> as(Kind.DECIMAL, digits))
                .<BsonValue>map(number -> new BsonDouble(Double.parseDouble(number)))
                .or(() -> text(digits));
    }

    private Optional<BsonValue> decimal(Decimal128 value) {
        if (!value.isFinite()) {
            return Optional.empty();
        }
        String digits = new BigDecimal(value.toString()).toPlainString();
        return as(Kind.DECIMAL, digits)
                .<BsonValue>map(
                        number -> new BsonDecimal128(new Decimal128(new BigDecimal(number, MathContext.DECIMAL128))))
                .or(() -> text(digits));
    }

    /** The day is masked, and under {@code date} the time of day stays. */
    private Optional<BsonValue> date(long millis) {
        LocalDate day = LocalDate.ofEpochDay(Math.floorDiv(millis, DAY_MILLIS));
        if (day.getYear() < 1 || day.getYear() > 9999) {
            return Optional.empty();
        }
        long time = rule.equals("date") ? Math.floorMod(millis, DAY_MILLIS) : 0;
        return as(Kind.DATE, day.toString())
                .map(masked -> new BsonDateTime(LocalDate.parse(masked).toEpochDay() * DAY_MILLIS + time));
    }

    private Optional<BsonValue> binary(BsonBinary value) {
        if (BsonBinarySubType.isUuid(value.getType()) && value.getData().length == 16) {
            UUID original = new BsonBinary(BsonBinarySubType.UUID_STANDARD, value.getData()).asUuid();
            return as(Kind.UUID, original.toString())
                    .map(id -> new BsonBinary(value.getType(), new BsonBinary(UUID.fromString(id)).getData()));
        }
        // Other subtypes, such as vectors and encrypted values, require a structure that a hash would not have.
        return as(Kind.BINARY, "\\x" + HexFormat.of().formatHex(value.getData()))
                .map(bytes -> new BsonBinary(HexFormat.of().parseHex(bytes.substring(2))));
    }

    private Optional<BsonValue> objectId(ObjectId value) {
        return as(Kind.TEXT, value.toHexString())
                .map(masked -> StringUtils.left(masked.replace("-", ""), OBJECT_ID_DIGITS))
                .filter(digits -> !rule.equals("digits") && ObjectId.isValid(digits))
                .map(digits -> new BsonObjectId(new ObjectId(digits)));
    }
}
