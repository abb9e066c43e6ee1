package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import java.util.Arrays;
import java.util.List;

/** Turns lines into the JSON Lines of a data file, from bytes to bytes. One thread uses it. */
public final class RecordEncoder {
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

    /** Begins a new buffer, sized for these rows. */
    public void begin(List<Row> rows) {
        long expected = 64;
        for (Row row : rows) {
            expected += row.line().length + (long) overhead;
        }
        out = new byte[(int) Math.min(expected, Integer.MAX_VALUE - 16)];
        length = 0;
    }

    public byte[] buffer() {
        return out;
    }

    public int length() {
        return length;
    }

    /** Adds one record and its line feed. */
    public void add(byte[] line) {
        reserve(length, line.length + (long) overhead);
        int from = 0;
        if (members.length == 0) {
            out[length++] = '{';
        }
        for (int column = 0; column < members.length; column++) {
            if (from > line.length) {
                throw new IllegalArgumentException("A line of " + table + " has too few fields");
            }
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

    /** Returns -1, having written nothing, if a step has put something here that is no JSON integer. */
    private int number(byte[] line, int from) {
        byte[] to = out;
        int at = length;
        int end = from;
        if (end < line.length && line[end] == '-') {
            to[at++] = line[end++];
        }
        int first = end;
        while (end < line.length && line[end] >= '0' && line[end] <= '9') {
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
            int plainEnd = PlainText.end(line, at, line.length);
            System.arraycopy(line, at, out, length, plainEnd - at);
            length += plainEnd - at;
            at = plainEnd;
            if (at == line.length || line[at] == Lines.SEPARATOR) {
                out[length++] = '"';
                return at;
            }
            reserve(length, line.length - at + 6L + overhead);
            byte b = line[at++];
            escape(b == '\\' ? Lines.unescape(line[at++]) : b);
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

    private void reserve(int used, long more) {
        if (used + more > out.length) {
            out = Arrays.copyOf(out, Math.toIntExact(used + more + (used + more) / 8));
        }
    }
}
