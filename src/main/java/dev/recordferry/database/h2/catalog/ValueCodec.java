package dev.recordferry.database.h2.catalog;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Lines;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.model.runtime.RowBudget;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Locale;
import org.h2.jdbc.JdbcResultSet;
import org.h2.message.DbException;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueCollectionBase;
import org.jspecify.annotations.Nullable;

/**
 * Spells H2's values as {@link DataType.Kind} says. It takes them as H2 holds them: JDBC's own classes would lose far
 * dates and the parts of a row, and would deserialize a JAVA_OBJECT.
 */
public final class ValueCodec {
    public static final String BC = " BC";
    public static final String HEX = "\\x";

    private ValueCodec() {}

    /** The current row of a result. */
    public static byte[] line(ResultSet row) throws SQLException {
        JdbcResultSet h2 = row.unwrap(JdbcResultSet.class);
        byte[][] fields = new byte[h2.getResult().getVisibleColumnCount()][];
        try {
            long least = 0;
            for (int i = 0; i < fields.length; i++) {
                least += leastBytes(h2.getInternal(i + 1));
            }
            if (RowBudget.isLarge(least)) {
                // Its text may be three times as long, and H2 needs memory of its own to read it.
                RowBudget.reserve(Math.max(least, Limits.ROW_BYTES));
            }
            for (int i = 0; i < fields.length; i++) {
                String text = spell(h2.getInternal(i + 1));
                TypeInfo type = h2.getResult().getColumnType(i);
                if (text != null && type.getValueType() == Value.CHAR) {
                    // Some compatibility modes strip the padding.
                    text += " ".repeat(Math.max(0, (int) type.getPrecision() - text.length()));
                }
                if (text != null && hasLoneSurrogate(text)) {
                    throw new FerryException("A value of " + h2.getResult().getTableName(i) + "."
                            + h2.getResult().getColumnName(i) + " holds half of a UTF-16 surrogate pair, which"
                            + " cannot be written as UTF-8. Mend the value, or leave its row out with `where`.");
                }
                fields[i] = Lines.field(text);
            }
        } catch (DbException e) {
            throw e.getSQLException();
        }
        return Lines.joinFields(fields);
    }

    /** How long a value's field is at least, without reading a large object. */
    private static long leastBytes(Value value) {
        return switch (value.getValueType()) {
            case Value.CLOB, Value.VARCHAR, Value.VARCHAR_IGNORECASE -> value.charLength();
            case Value.BLOB, Value.VARBINARY, Value.JAVA_OBJECT -> 2 * value.octetLength();
            case Value.JSON -> value.getBytesNoCopy().length;
            default -> 0;
        };
    }

    public static @Nullable String spell(Value value) {
        return switch (value.getValueType()) {
            case Value.NULL -> null;
            case Value.BOOLEAN -> value.getBoolean() ? "t" : "f";
            case Value.NUMERIC -> value.getBigDecimal().toPlainString();
            // The digits of Double.toString vary with the JDK, and digests must not.
            case Value.REAL -> floating(NumberOutput.toString(value.getFloat(), true), 6);
            case Value.DOUBLE -> floating(NumberOutput.toString(value.getDouble(), true), 15);
            case Value.DECFLOAT -> floating(value.getString(), 40);
            case Value.BINARY, Value.VARBINARY, Value.BLOB, Value.JAVA_OBJECT, Value.GEOMETRY ->
                HEX + HexFormat.of().formatHex(value.getBytesNoCopy());
            case Value.DATE, Value.TIMESTAMP, Value.TIMESTAMP_TZ -> withEra(value.getString());
            case Value.ARRAY -> NestedValueText.array(((ValueCollectionBase) value).getList());
            case Value.ROW -> NestedValueText.row(((ValueCollectionBase) value).getList());
            default -> value.getString();
        };
    }

    static boolean finite(String number) {
        return !number.equals("NaN") && !number.equals("Infinity") && !number.equals("-Infinity");
    }

    /** Plain digits from 0.0001 up to so many before the point, and beyond that like {@code 1.5e+20}. */
    private static String floating(String text, int plainDigits) {
        if (!finite(text)) {
            return text;
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        long exponent = number.precision() - 1L - number.scale();
        if (exponent >= -4 && exponent < plainDigits) {
            return number.toPlainString();
        }
        String digits = new BigDecimal(number.unscaledValue(), number.precision() - 1).toPlainString();
        return String.format(Locale.ROOT, "%se%+03d", digits, exponent);
    }

    /** H2's year 0 is 1 BC. */
    private static String withEra(String iso) {
        int dash = iso.indexOf('-', 1);
        int year = Integer.parseInt(iso, 0, dash, 10);
        return year > 0 ? iso : String.format(Locale.ROOT, "%04d", 1 - year) + iso.substring(dash) + BC;
    }

    private static boolean hasLoneSurrogate(String text) {
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                return true;
            }
            at += Character.charCount(point);
        }
        return false;
    }
}
