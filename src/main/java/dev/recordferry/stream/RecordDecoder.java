package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.model.Layout;
import dev.recordferry.model.Limits;
import dev.recordferry.model.Lines;
import dev.recordferry.model.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Turns the JSON Lines of a data file back into lines. It takes only what the format allows: every column in order, and
 * no white space. A line is never longer than its record, so it is written over it.
 */
final class RecordDecoder {
    /** The input is not what the format allows. */
    static final class Malformed extends IOException {
        private static final long serialVersionUID = 1L;

        Malformed(String why) {
            super(why);
        }
    }

    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] END = "}\n".getBytes(UTF_8);

    private final InputStream in;
    private final TableName table;
    private final byte[][] members;
    private byte[] buffer = new byte[128 * 1024];

    /** The buffer holds whole records up to here, and the start of another up to {@link #filled}. */
    private int whole;

    private int filled;
    private int at;
    private int written;
    private long records;

    RecordDecoder(InputStream in, Layout layout) {
        this.in = in;
        this.table = layout.table();
        this.members = RecordEncoder.members(layout);
    }

    long records() {
        return records;
    }

    byte @Nullable [] next() throws IOException {
        if (at == whole && !fill()) {
            return null;
        }
        records++;
        int start = at;
        written = at;
        if (members.length == 0) {
            expect(new byte[] {'{'});
        }
        for (int column = 0; column < members.length; column++) {
            expect(members[column]);
            if (column > 0) {
                buffer[written++] = Lines.SEPARATOR;
            }
            value();
        }
        expect(END);
        return Arrays.copyOfRange(buffer, start, written);
    }

    private void value() throws Malformed {
        byte first = buffer[at];
        switch (first) {
            case '"' -> string();
            case 'n' -> {
                expect(NULL);
                buffer[written++] = '\\';
                buffer[written++] = 'N';
            }
            case 't', 'f' -> {
                expect(first == 't' ? TRUE : FALSE);
                buffer[written++] = first;
            }
            default -> number();
        }
    }

    private void number() throws Malformed {
        byte[] bytes = buffer;
        int from = at;
        int to = written;
        if (bytes[from] == '-') {
            bytes[to++] = bytes[from++];
        }
        int first = from;
        while (bytes[from] >= '0' && bytes[from] <= '9') {
            bytes[to++] = bytes[from++];
        }
        if (from == first) {
            throw malformed();
        }
        at = from;
        written = to;
    }

    private void string() throws Malformed {
        at++;
        while (true) {
            int plainEnd = PlainText.end(buffer, at, whole);
            System.arraycopy(buffer, at, buffer, written, plainEnd - at);
            written += plainEnd - at;
            at = plainEnd + 1;
            if (buffer[plainEnd] == '"') {
                return;
            }
            if (buffer[plainEnd] != '\\') {
                throw malformed();
            }
            byte letter = buffer[at++];
            byte plain = switch (letter) {
                case '"', '\\', 'b', 't', 'n', 'f', 'r' -> Lines.unescape(letter);
                case 'u' -> controlCharacter();
                default -> throw malformed();
            };
            byte escape = Lines.escapeLetter(plain);
            if (escape != 0) {
                buffer[written++] = '\\';
            }
            buffer[written++] = escape != 0 ? escape : plain;
        }
    }

    private byte controlCharacter() throws Malformed {
        int code = 0;
        for (int i = 0; i < 4; i++) {
            if (!HexFormat.isHexDigit(buffer[at])) {
                throw malformed();
            }
            code = code * 16 + HexFormat.fromHexDigit(buffer[at++]);
        }
        if (code >= ' ') {
            throw malformed();
        }
        return (byte) code;
    }

    /** Nothing that is expected holds a line feed before its end, so this stays within the record. */
    private void expect(byte[] text) throws Malformed {
        if (whole - at < text.length || !Arrays.equals(buffer, at, at + text.length, text, 0, text.length)) {
            throw malformed();
        }
        at += text.length;
    }

    /** Reads until the buffer holds a whole record. Returns false at the end of the input. */
    private boolean fill() throws IOException {
        System.arraycopy(buffer, whole, buffer, 0, filled - whole);
        filled -= whole;
        at = 0;
        whole = 0;
        while (whole == 0) {
            if (filled == buffer.length) {
                // Escapes can make a record longer than its row.
                if (filled > 2L * Limits.ROW_BYTES) {
                    throw Limits.rowTooLarge(table);
                }
                buffer = Arrays.copyOf(buffer, filled + filled / 2);
            }
            int count = in.read(buffer, filled, buffer.length - filled);
            if (count < 0) {
                if (filled > 0) {
                    throw new Malformed("its last record is cut short");
                }
                return false;
            }
            for (int i = filled + count; i > filled && whole == 0; i--) {
                whole = buffer[i - 1] == '\n' ? i : 0;
            }
            filled += count;
        }
        return true;
    }

    private Malformed malformed() {
        return new Malformed("record " + records + " is not a row of " + table);
    }
}
