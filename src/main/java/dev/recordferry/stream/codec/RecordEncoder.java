package dev.recordferry.stream.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.TableName;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Encodes {@link Lines} as the JSON Lines of a data file, without making strings. Not thread-safe. */
public final class RecordEncoder {

    /** The most bytes of a line that are encoded at one step. */
    private static final int STEP = 64 * 1024;

    private static final byte STRING = 0;
    private static final byte NUMBER = 1;
    private static final byte BOOLEAN = 2;
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

    private final TableName table;
    private final byte[][] members;
    private final byte[] forms;
    private final int overhead;
    private byte[] out = new byte[0];
    private int length;
    private @Nullable ObjIntConsumer<byte[]> sink;

    public RecordEncoder(Layout layout) {
        table = layout.table();
        members = members(layout);
        forms = new byte[members.length];
        int fixed = 3;
        for (int i = 0; i < forms.length; i++) {
            DataType type = layout.columns().get(i).type();
            forms[i] =
                    type.holds(DataType.Kind.INTEGER) ? NUMBER : type.holds(DataType.Kind.BOOLEAN) ? BOOLEAN : STRING;
            fixed += members[i].length + FALSE.length;
        }
        overhead = fixed;
    }

    /** What precedes each value: <code>{"id":</code>, then <code>,"name":</code> and so on. */
    static byte[][] members(Layout layout) {
        byte[][] members = new byte[layout.columns().size()][];
        for (int i = 0; i < members.length; i++) {
            char[] name = JsonStringEncoder.getInstance()
                    .quoteAsString(layout.columns().get(i).name());
            members[i] = ((i == 0 ? "{\"" : ",\"") + new String(name) + "\":").getBytes(UTF_8);
        }
        return members;
    }

    /** Empties the buffer. If that is still in use, it begins a new one. */
    public void begin(boolean inUse) {
        out = inUse ? new byte[out.length] : out;
        length = 0;
    }

    public byte[] buffer() {
        return out;
    }

    public int length() {
        return length;
    }

    /** Writes one record in parts, for a row that is too large to be in the heap a second time. */
    public static void stream(Layout layout, byte[] line, ObjIntConsumer<byte[]> sink) {
        RecordEncoder encoder = new RecordEncoder(layout);
        encoder.out = new byte[2 * STEP];
        encoder.sink = sink;
        encoder.add(line);
        sink.accept(encoder.out, encoder.length);
    }

    /** Adds one record and its line feed. */
    public void add(byte[] line) {
        reserve(overhead);
        int from = 0;
        if (members.length == 0) {
            out[length++] = '{';
        }
        for (int column = 0; column < members.length; column++) {
            if (from > line.length) {
                throw new IllegalArgumentException("A line of " + table + " has too few fields");
            }
            reserve(Math.min(line.length - from, STEP) + overhead);
            put(members[column]);
            from = value(line, from, forms[column]) + 1;
        }
        out[length++] = '}';
        out[length++] = '\n';
    }

    /** Writes the field that begins here, and returns where it ends. */
    private int value(byte[] line, int from, byte form) {
        if (from + 1 < line.length && line[from] == '\\' && line[from + 1] == 'N') {
            put(NULL);
            return from + 2;
        }
        if (form == NUMBER) {
            int end = number(line, from);
            if (end >= 0) {
                return end;
            }
        } else if (form == BOOLEAN
                && Lines.fieldEnd(line, from) == from + 1
                && (line[from] == 't' || line[from] == 'f')) {
            put(line[from] == 't' ? TRUE : FALSE);
            return from + 1;
        }
        return string(line, from);
    }

    /** Returns -1, and writes nothing, if a route step has set a value that is not a JSON integer. */
    private int number(byte[] line, int from) {
        byte[] to = out;
        int at = length;
        int end = from;
        if (end < line.length && line[end] == '-') {
            to[at++] = line[end++];
        }
        int first = end;
        int stop = Math.min(line.length, from + STEP);
        while (end < stop && line[end] >= '0' && line[end] <= '9') {
            to[at++] = line[end++];
        }
        if (end == first
                || (end < line.length && line[end] != Lines.SEPARATOR)
                || (line[first] == '0' && end > from + 1)) {
            return -1;
        }
        length = at;
        return end;
    }

    private int string(byte[] line, int from) {
        out[length++] = '"';
        int at = from;
        while (true) {
            int stop = Math.min(line.length, at + STEP);
            reserve(stop - at + 6 + overhead);
            int plainEnd = UnescapedText.end(line, at, stop);
            System.arraycopy(line, at, out, length, plainEnd - at);
            length += plainEnd - at;
            at = plainEnd;
            if (at == line.length || line[at] == Lines.SEPARATOR) {
                out[length++] = '"';
                return at;
            }
            if (at < stop) {
                byte b = line[at++];
                escape(b == '\\' ? Lines.unescape(line[at++]) : b);
            }
        }
    }

    private void escape(byte b) {
        byte letter = b == '"' ? b : Lines.escapeLetter(b);
        out[length++] = '\\';
        if (letter != 0 && letter != 'v') {
            out[length++] = letter;
        } else {
            out[length++] = 'u';
            out[length++] = '0';
            out[length++] = '0';
            out[length++] = HEX[b >> 4];
            out[length++] = HEX[b & 15];
        }
    }

    private void put(byte[] bytes) {
        System.arraycopy(bytes, 0, out, length, bytes.length);
        length += bytes.length;
    }

    private void reserve(int more) {
        if (sink != null && length + more > out.length) {
            sink.accept(out, length);
            length = 0;
        }
        if (length + more > out.length) {
            out = Arrays.copyOf(out, Math.max(length + more, 2 * length));
        }
    }
}
