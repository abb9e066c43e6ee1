package dev.recordferry.database.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.DdlTranslator;
import dev.recordferry.database.Engine;
import dev.recordferry.database.Engine.Trait;
import dev.recordferry.model.DataType;
import dev.recordferry.model.DataType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** How a value of one engine's type is spelled in a type of another, and back. Whether it then fits is the writer's to check. */
record ValueConversions(String source, String target, DdlTranslator translator) {

    private static final String HEX = "\\x";
    private static final Pattern CLOCK = Pattern.compile("(:\\d\\d(?:\\.\\d+)?)(?:\\+00)?( BC)?$");
    private static final Set<Kind> NUMBERS = EnumSet.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT);
    private static final Set<Kind> MOMENTS = EnumSet.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_TZ);
    private static final Set<Kind> TEXTS = EnumSet.of(Kind.TEXT, Kind.PADDED_TEXT, Kind.ENUM);
    private static final Set<Kind> SPELLED_ALIKE = EnumSet.of(Kind.BOOLEAN, Kind.BINARY, Kind.TIME, Kind.UUID);

    /** Gives another spelling of a value, or null if there is none. */
    interface Step {
        Step SAME = value -> value;

        @Nullable
        String apply(String value);
    }

    /** @param exact whether {@code back} gives every value as the source spelled it */
    record Way(Step there, Step back, boolean exact) {}

    Way between(DataType from, DataType to) {
        Way way = from.array() || to.array() ? arrays(from, to) : scalars(from, to);
        // PostgreSQL refuses a NUL before it could say in which row.
        return Engine.has(target, Trait.NO_NUL_IN_TEXT)
                        && !NUMBERS.contains(from.kind())
                        && !MOMENTS.contains(from.kind())
                ? new Way(
                        value -> {
                            String spelled = way.there().apply(value);
                            return spelled == null || spelled.indexOf('\0') >= 0 ? null : spelled;
                        },
                        way.back(),
                        way.exact())
                : way;
    }

    private static Way arrays(DataType from, DataType to) {
        if (to.holds(Kind.JSON) || to.holds(Kind.JSONB)) {
            return new Way(value -> ArrayText.toJson(value, from.kind()), Step.SAME, false);
        }
        if (from.sql().startsWith("set(")) {
            return new Way(ArrayText::ofSet, Step.SAME, false);
        }
        return new Way(Step.SAME, Step.SAME, to.holds(Kind.TEXT));
    }

    private Way scalars(DataType from, DataType to) {
        Kind was = from.kind();
        Kind now = to.kind();
        if (PortableColumn.isBits(from) && (NUMBERS.contains(now) || now == Kind.BOOLEAN)) {
            int size = requireNonNullElse(from.size(), 1);
            return new Way(
                    unlessConverted(value -> value.matches("[01]+") ? new BigInteger(value, 2).toString() : null),
                    value -> {
                        String number = digit(value);
                        return number.matches("\\d+")
                                ? StringUtils.leftPad(new BigInteger(number).toString(2), size, '0')
                                : null;
                    },
                    from.size() != null && (now == Kind.BOOLEAN || now == Kind.INTEGER));
        }
        if (was == Kind.BOOLEAN && (NUMBERS.contains(now) || PortableColumn.isBits(to))) {
            return new Way(
                    unlessConverted(ValueConversions::digit),
                    value -> value.matches("0*1(\\.0*)?") ? "t" : value.matches("[0.]+") ? "f" : null,
                    true);
        }
        if (was == Kind.FLOAT
                && now == Kind.FLOAT
                && from.size() != null
                && from.size().equals(to.size())) {
            boolean single = from.size() == 32;
            boolean negativeZero = Engine.has(target, Trait.NEGATIVE_ZERO);
            return new Way(
                    value -> value.equals("-0") && !negativeZero
                            ? null
                            : FloatText.respell(value, single, Engine.has(target, Trait.NO_HALFWAY_FLOATS)),
                    value -> FloatText.respell(value, single, Engine.has(source, Trait.NO_HALFWAY_FLOATS)),
                    true);
        }
        if ((was == Kind.INTEGER || was == Kind.DECIMAL) && (NUMBERS.contains(now) || now == Kind.BOOLEAN)) {
            Integer scale = was == Kind.INTEGER ? Integer.valueOf(0) : from.scale();
            return new Way(Step.SAME, value -> scaled(digit(value), scale), scale != null && now != Kind.FLOAT);
        }
        if (MOMENTS.contains(was) && MOMENTS.contains(now)) {
            // MySQL's year 0 is none of the calendar's. H2 alone keeps the offset of each instant.
            return new Way(
                    value -> value.startsWith("0000") ? null : moment(value, was, now),
                    value -> moment(value, now, was),
                    was != Kind.TIMESTAMP_TZ || !Engine.has(source, Trait.STORED_ZONE_OFFSETS));
        }
        return texts(from, to);
    }

    private Way texts(DataType from, DataType to) {
        Kind was = from.kind();
        Kind now = to.kind();
        if (PortableColumn.isBytes(source, from)) {
            return TEXTS.contains(now)
                    ? new Way(ValueConversions::decoded, ValueConversions::encoded, now == Kind.TEXT)
                    : new Way(Step.SAME, Step.SAME, now == Kind.BINARY);
        }
        if (now == Kind.BINARY) {
            return new Way(unlessConverted(ValueConversions::encoded), ValueConversions::decoded, true);
        }
        if (was == Kind.PADDED_TEXT && TEXTS.contains(now) && from.size() != null) {
            int size = from.size();
            return new Way(
                    Step.SAME,
                    value -> {
                        String bare = StringUtils.stripEnd(value, " ");
                        return bare + " ".repeat(Math.max(0, size - bare.codePointCount(0, bare.length())));
                    },
                    true);
        }
        if (now == Kind.PADDED_TEXT) {
            return new Way(
                    value -> value.endsWith(" ") ? null : value, value -> StringUtils.stripEnd(value, " "), true);
        }
        return new Way(
                Step.SAME,
                Step.SAME,
                TEXTS.contains(now)
                        || (now == Kind.JSON && translator.keepsJsonText())
                        || (was == now && SPELLED_ALIKE.contains(now))
                        || (PortableColumn.isBits(from) && from.sql().equals(to.sql())));
    }

    private Step unlessConverted(Step step) {
        return translator.convertsValues() ? Step.SAME : step;
    }

    private static String digit(String value) {
        return value.equals("t") ? "1" : value.equals("f") ? "0" : value;
    }

    /** A number with so many digits after the point, or with as few as it needs. */
    static @Nullable String scaled(String value, @Nullable Integer scale) {
        if (!value.matches("-?\\d+(\\.\\d+)?(e[-+]\\d{1,5})?")) {
            return null;
        }
        BigDecimal number = new BigDecimal(value).stripTrailingZeros();
        return (scale == null || number.scale() > scale ? number : number.setScale(scale, RoundingMode.UNNECESSARY))
                .toPlainString();
    }

    /** A time without a zone is one of UTC. */
    private static String moment(String value, Kind from, Kind to) {
        if (from == to) {
            return value;
        }
        if (to == Kind.DATE) {
            return value.replaceFirst(" 00:00:00(\\+00)?( BC)?$", "$2");
        }
        String timed = from == Kind.DATE ? value.replaceFirst("(\\d)( BC)?$", "$1 00:00:00$2") : value;
        return CLOCK.matcher(timed).replaceFirst(to == Kind.TIMESTAMP ? "$1$2" : "$1+00$2");
    }

    private static String encoded(String text) {
        return HEX + HexFormat.of().formatHex(text.getBytes(UTF_8));
    }

    private static @Nullable String decoded(String hex) {
        if (!hex.startsWith(HEX)) {
            return null;
        }
        String text = new String(HexFormat.of().parseHex(hex, HEX.length(), hex.length()), UTF_8);
        return encoded(text).equals(hex) ? text : null;
    }
}
