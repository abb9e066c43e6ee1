package dev.recordferry.database.h2.apply;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.h2.catalog.DataTypes;
import dev.recordferry.database.h2.catalog.NestedValueText;
import dev.recordferry.database.h2.catalog.ValueCodec;
import dev.recordferry.database.jdbc.Sql;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.h2.engine.CastDataProvider;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueArray;
import org.h2.value.ValueBoolean;
import org.h2.value.ValueJson;
import org.h2.value.ValueNull;
import org.h2.value.ValueNumeric;
import org.h2.value.ValueRow;
import org.h2.value.ValueTimeTimeZone;
import org.h2.value.ValueTimestampTimeZone;
import org.h2.value.ValueUuid;
import org.h2.value.ValueVarbinary;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/** Turns text into a value of a column's type, unless H2 would round it, cut it or refuse it. */
public final class ValueCoercion {
    private static final int MOST_DIGITS = 100_000;

    private final CastDataProvider session;

    public ValueCoercion(Sql sql) {
        this.session = sql.with(connection -> connection.unwrap(JdbcConnection.class));
    }

    public Optional<Value> fit(@Nullable String text, TypeInfo type) {
        try {
            return Optional.of(value(text, type));
        } catch (DbException | IllegalArgumentException | ArithmeticException doesNotFit) {
            return Optional.empty();
        }
    }

    /** All of the values, or nothing. */
    Optional<List<Value>> fitAll(List<@Nullable String> texts, List<TypeInfo> types) {
        List<Value> values = IntStream.range(0, types.size())
                .mapToObj(i -> fit(texts.get(i), types.get(i)))
                .flatMap(Optional::stream)
                .toList();
        return values.size() == types.size() ? Optional.of(values) : Optional.empty();
    }

    private Value value(@Nullable String text, TypeInfo type) {
        if (text == null) {
            return ValueNull.INSTANCE;
        }
        return switch (type.getValueType()) {
            case Value.VARCHAR, Value.VARCHAR_IGNORECASE, Value.CLOB ->
                require(text.length() <= type.getPrecision(), ValueVarchar.get(text));
            case Value.CHAR -> assigned(ValueVarchar.get(text), type);
            case Value.ENUM -> {
                Value label = ValueVarchar.get(text);
                yield require(assigned(label, type).getString().equals(text), label);
            }
            case Value.BOOLEAN -> bool(text);
            case Value.TINYINT, Value.SMALLINT, Value.INTEGER, Value.BIGINT, Value.NUMERIC -> exact(text, type);
            case Value.REAL, Value.DOUBLE, Value.DECFLOAT -> floating(text, type);
            case Value.BLOB -> {
                Value bytes = bytes(text);
                yield require(bytes.getBytesNoCopy().length <= type.getPrecision(), bytes);
            }
            case Value.BINARY, Value.VARBINARY, Value.JAVA_OBJECT, Value.GEOMETRY -> lossless(bytes(text), type);
            case Value.DATE, Value.TIMESTAMP, Value.TIMESTAMP_TZ ->
                lossless(ValueTimestampTimeZone.parse(withoutEra(text), session), type);
            case Value.TIME, Value.TIME_TZ -> lossless(ValueTimeTimeZone.parse(text, session), type);
            case Value.JSON -> assigned(ValueJson.fromJson(text), type);
            case Value.UUID -> ValueUuid.get(text);
            case Value.ARRAY -> array(text, type);
            case Value.ROW -> row(text, type);
            case Value.INTERVAL_YEAR, Value.INTERVAL_MONTH, Value.INTERVAL_YEAR_TO_MONTH ->
                lossless(ValueVarchar.get(text).convertTo(Value.INTERVAL_YEAR_TO_MONTH, session), type);
            // The other intervals are all that is left.
            default -> lossless(ValueVarchar.get(text).convertTo(Value.INTERVAL_DAY_TO_SECOND, session), type);
        };
    }

    private Value assigned(Value value, TypeInfo type) {
        return value.convertForAssignTo(type, session, "value");
    }

    /** Assigns a value of the widest type of its family, if that can be undone. */
    private Value lossless(Value wide, TypeInfo type) {
        Value narrow = assigned(wide, type);
        return require(narrow.convertTo(wide.getValueType(), session).equals(wide), narrow);
    }

    private static Value bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "t", "true", "1" -> ValueBoolean.TRUE;
            case "f", "false", "0" -> ValueBoolean.FALSE;
            default -> throw new IllegalArgumentException("no boolean");
        };
    }

    private Value exact(String text, TypeInfo type) {
        BigDecimal number = new BigDecimal(text);
        if (Math.abs((long) number.scale()) > MOST_DIGITS) {
            throw new ArithmeticException("too many digits");
        }
        Value value = assigned(ValueNumeric.get(number.setScale(Math.max(0, number.scale()))), type);
        return require(value.getBigDecimal().compareTo(number) == 0, value);
    }

    private Value floating(String text, TypeInfo type) {
        Value value = assigned(ValueVarchar.get(text), type);
        String spelled = requireNonNull(ValueCodec.spell(value));
        return require(spelled.equals(text) || new BigDecimal(spelled).compareTo(new BigDecimal(text)) == 0, value);
    }

    private static Value bytes(String text) {
        if (!text.startsWith(ValueCodec.HEX)) {
            throw new IllegalArgumentException("not binary");
        }
        return ValueVarbinary.getNoCopy(HexFormat.of().parseHex(text, ValueCodec.HEX.length(), text.length()));
    }

    private static String withoutEra(String text) {
        int dash = text.indexOf('-');
        int end = text.length() - ValueCodec.BC.length();
        return text.endsWith(ValueCodec.BC) && dash > 0
                ? (1 - Integer.parseInt(text, 0, dash, 10)) + text.substring(dash, end)
                : text;
    }

    private Value array(String text, TypeInfo type) {
        Value[] elements = NestedValueText.elements(text).stream()
                .map(element -> value(element, (TypeInfo) type.getExtTypeInfo()))
                .toArray(Value[]::new);
        return require(elements.length <= type.getPrecision(), ValueArray.get(elements, session));
    }

    private Value row(String text, TypeInfo type) {
        List<@Nullable String> texts = NestedValueText.fields(text);
        List<TypeInfo> types = DataTypes.fields(type);
        if (texts.size() != types.size()) {
            throw new IllegalArgumentException("another number of fields");
        }
        return ValueRow.get(IntStream.range(0, types.size())
                .mapToObj(i -> value(texts.get(i), types.get(i)))
                .toArray(Value[]::new));
    }

    private static Value require(boolean fits, Value value) {
        if (!fits) {
            throw new IllegalArgumentException("does not fit");
        }
        return value;
    }
}
