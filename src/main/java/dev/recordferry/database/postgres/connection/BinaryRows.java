package dev.recordferry.database.postgres.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Encodes {@link Lines} in COPY's binary format, which the server loads in two thirds of the time. It takes only the
 * common types, and only values in the form that the server itself prints, so all others are left to the server's
 * parser. The server applies lengths, precisions and scales alike in both formats. Not thread-safe.
 */
final class BinaryRows {
    /** The signature, no flags and no extension. */
    static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

    static final byte[] TRAILER = {-1, -1};

    private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
    private static final int MAX_NUMERIC_DIGITS = 1000;
    private static final short NEGATIVE = 0x4000;
    private static final byte JSONB_VERSION = 1;

    /** A field with its length takes at most this many bytes more than its text. */
    private static final int MAX_GROWTH = 16;

    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1000, 10_000, 100_000};

    private static final VarHandle SHORTS = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private enum Type {
        BOOLEAN,
        SMALLINT,
        INTEGER,
        BIGINT,
        NUMERIC,
        TEXT,
        JSONB,
        UUID,
        DATE,
        TIMESTAMP,
        TIMESTAMPTZ
    }

    private final Type[] types;
    private final ByteBuffer buffer;
    private final byte[] out;
    private int written;

    private BinaryRows(Type[] types, ByteBuffer buffer) {
        this.types = types;
        this.buffer = buffer;
        this.out = buffer.array();
        require(buffer.arrayOffset() == 0);
    }

    /** Empty if a column has another type. */
    static Optional<BinaryRows> of(Collection<Column> columns, ByteBuffer buffer) {
        Type[] types = columns.stream()
                .map(column -> typeOf(column.type()))
                .filter(Objects::nonNull)
                .toArray(Type[]::new);
        return types.length == columns.size() ? Optional.of(new BinaryRows(types, buffer)) : Optional.empty();
    }

    private static @Nullable Type typeOf(DataType type) {
        return switch (type.sql().replaceFirst("\\([-0-9,]+\\)", "")) {
            case "boolean" -> Type.BOOLEAN;
            case "smallint" -> Type.SMALLINT;
            case "integer" -> Type.INTEGER;
            case "bigint" -> Type.BIGINT;
            case "numeric" -> Type.NUMERIC;
            case "text", "character varying", "character", "json" -> Type.TEXT;
            case "jsonb" -> Type.JSONB;
            case "uuid" -> Type.UUID;
            case "date" -> Type.DATE;
            case "timestamp without time zone" -> Type.TIMESTAMP;
            case "timestamp with time zone" -> Type.TIMESTAMPTZ;
            default -> type.holds(DataType.Kind.ENUM) ? Type.TEXT : null;
        };
    }

    int maxBytes(byte[] line) {
        return Short.BYTES + line.length + types.length * MAX_GROWTH;
    }

    /** Returns false, and adds nothing, if the row must be sent as text. */
    boolean add(byte[] line) {
        if (maxBytes(line) > buffer.remaining()) {
            return false;
        }
        written = buffer.position();
        try {
            putShort(types.length);
            int at = 0;
            for (Type type : types) {
                require(at <= line.length);
                int end = field(type, line, at);
                require(end == line.length || line[end] == Lines.SEPARATOR);
                at = end + 1;
            }
            require(at > line.length);
        } catch (IllegalArgumentException | DateTimeException otherForm) {
            return false;
        }
        buffer.position(written);
        return true;
    }

    /** Each of these writes the field that begins here, with its length, and returns where its text ends. */
    private int field(Type type, byte[] line, int from) {
        if (from + 1 < line.length && Lines.isNull(line, from, from + 2)) {
            putInt(-1);
            return from + 2;
        }
        return switch (type) {
            case BOOLEAN -> bool(line, from);
            case SMALLINT -> integer(line, from, Short.BYTES);
            case INTEGER -> integer(line, from, Integer.BYTES);
            case BIGINT -> integer(line, from, Long.BYTES);
            case NUMERIC -> numeric(line, from);
            case TEXT -> text(line, from, false);
            case JSONB -> text(line, from, true);
            case UUID -> uuid(line, from);
            case DATE -> date(line, from);
            case TIMESTAMP -> timestamp(line, from);
            case TIMESTAMPTZ -> utc(line, timestamp(line, from));
        };
    }

    private int bool(byte[] line, int from) {
        require(is('t', line, from) || is('f', line, from));
        putInt(1);
        out[written++] = (byte) (line[from] == 't' ? 1 : 0);
        return from + 1;
    }

    private int integer(byte[] line, int from, int bytes) {
        int first = is('-', line, from) ? from + 1 : from;
        int at = first;
        long value = 0;
        for (; at < line.length && isDigit(line[at]); at++) {
            value = value * 10 + (line[at] - '0');
        }
        // Nineteen digits may overflow, but only into the sign.
        require(at > first && at - first <= 19 && value >>> (Byte.SIZE * bytes - 1) == 0);
        putInt(bytes);
        putLong((first > from ? -value : value) << (Long.SIZE - Byte.SIZE * bytes));
        written -= Long.BYTES - bytes;
        return at;
    }

    /** Groups of four digits on either side of the point. The server strips those that are zero at both ends. */
    private int numeric(byte[] line, int from) {
        int first = is('-', line, from) ? from + 1 : from;
        int point = digitsEnd(line, first);
        int end = is('.', line, point) ? digitsEnd(line, point + 1) : point;
        require(point > first && end - first <= MAX_NUMERIC_DIGITS);
        int scale = Math.max(0, end - point - 1);
        int wholeGroups = (point - first + 3) / 4;
        int groups = wholeGroups + (scale + 3) / 4;
        putInt(Short.BYTES * (4 + groups));
        putShort(groups);
        putShort(wholeGroups - 1);
        putShort(first > from ? NEGATIVE : 0);
        putShort(scale);
        for (int at = point - 4 * wholeGroups; at < point; at += 4) {
            putShort(number(line, Math.max(first, at), at + 4));
        }
        for (int at = point + 1; at < end; at += 4) {
            putShort(fraction(line, at, Math.min(end, at + 4), 4));
        }
        return end;
    }

    private int text(byte[] line, int from, boolean jsonb) {
        byte[] to = out;
        int start = written + Integer.BYTES;
        int next = start;
        if (jsonb) {
            to[next++] = JSONB_VERSION;
        }
        int at = from;
        for (; at < line.length && line[at] != Lines.SEPARATOR; at++) {
            byte b = line[at];
            if (b == '\\') {
                require(++at < line.length);
                b = Lines.unescape(line[at]);
                require(Lines.escapeLetter(b) == line[at]);
            }
            to[next++] = b;
        }
        putInt(next - start);
        written = next;
        return at;
    }

    private int uuid(byte[] line, int from) {
        require(from + 36 <= line.length);
        putInt(16);
        int at = from;
        for (int i = 0; i < 16; i++) {
            require((i != 4 && i != 6 && i != 8 && i != 10) || line[at++] == '-');
            out[written++] = (byte) (HexFormat.fromHexDigit(line[at++]) << 4 | HexFormat.fromHexDigit(line[at++]));
        }
        return at;
    }

    private int date(byte[] line, int from) {
        putInt(Integer.BYTES);
        putInt((int) days(line, from));
        return from + "2026-03-29".length();
    }

    private int timestamp(byte[] line, int from) {
        int hour = twoDigitsAfter(' ', line, from + 10);
        int minute = twoDigitsAfter(':', line, from + 13);
        int second = twoDigitsAfter(':', line, from + 16);
        require(hour < 24 && minute < 60 && second < 60);
        long micros = (((days(line, from) * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000;
        int point = from + "2026-03-29 01:30:00".length();
        int end = point;
        if (is('.', line, point)) {
            end = digitsEnd(line, point + 1);
            micros += fraction(line, point + 1, end, 6);
        }
        putInt(Long.BYTES);
        putLong(micros);
        return end;
    }

    private static int utc(byte[] line, int from) {
        require(twoDigitsAfter('+', line, from) == 0);
        return from + 3;
    }

    private static long days(byte[] line, int from) {
        int month = twoDigitsAfter('-', line, from + 4);
        int day = twoDigitsAfter('-', line, from + 7);
        int year = twoDigits(line, from) * 100 + twoDigits(line, from + 2);
        require(year > 0);
        return LocalDate.of(year, month, day).toEpochDay() - EPOCH_DAY;
    }

    private static int twoDigitsAfter(char separator, byte[] line, int at) {
        require(at + 2 < line.length && line[at] == separator);
        return twoDigits(line, at + 1);
    }

    private static int twoDigits(byte[] line, int at) {
        require(isDigit(line[at]) && isDigit(line[at + 1]));
        return (line[at] - '0') * 10 + (line[at + 1] - '0');
    }

    /** Digits after a point, padded with zeros to this many places. */
    private static int fraction(byte[] line, int from, int to, int places) {
        require(to > from && to - from <= places);
        return number(line, from, to) * POWERS_OF_TEN[places - (to - from)];
    }

    private static int number(byte[] digits, int from, int to) {
        int value = 0;
        for (int at = from; at < to; at++) {
            value = value * 10 + (digits[at] - '0');
        }
        return value;
    }

    private static int digitsEnd(byte[] line, int from) {
        int end = from;
        while (end < line.length && isDigit(line[end])) {
            end++;
        }
        return end;
    }

    private static boolean isDigit(byte b) {
        return b >= '0' && b <= '9';
    }

    private static boolean is(char expected, byte[] line, int at) {
        return at < line.length && line[at] == expected;
    }

    private void putShort(int value) {
        SHORTS.set(out, written, (short) value);
        written += Short.BYTES;
    }

    private void putInt(int value) {
        INTS.set(out, written, value);
        written += Integer.BYTES;
    }

    private void putLong(long value) {
        LONGS.set(out, written, value);
        written += Long.BYTES;
    }

    private static void require(boolean usualForm) {
        if (!usualForm) {
            throw new IllegalArgumentException("Not the form that the server prints");
        }
    }
}
