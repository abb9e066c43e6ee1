package dev.recordferry.database.mysql.read;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An offset in one file of the binlog. */
public record BinlogPosition(String file, long offset) implements Comparable<BinlogPosition> {
    /** Where a file's first event lies. */
    public static final long FIRST = 4;

    /** A file's number grows beyond its six digits. */
    private static final Comparator<BinlogPosition> ORDER = Comparator.<BinlogPosition>comparingInt(
                    place -> place.file().length())
            .thenComparing(BinlogPosition::file)
            .thenComparingLong(BinlogPosition::offset);

    @Override
    public int compareTo(BinlogPosition other) {
        return ORDER.compare(this, other);
    }

    /**
     * A place as a manifest keeps it.
     *
     * @param begun the second in which its file was begun, since a log that is reset uses the same names again
     */
    public record Saved(BinlogPosition place, long begun) {
        private static final Pattern TEXT = Pattern.compile("(.+):(\\d{1,18})@(\\d{1,18})");

        public static Optional<Saved> parse(String text) {
            Matcher parts = TEXT.matcher(text);
            return parts.matches()
                    ? Optional.of(new Saved(
                            new BinlogPosition(parts.group(1), Long.parseLong(parts.group(2))),
                            Long.parseLong(parts.group(3))))
                    : Optional.empty();
        }

        @Override
        public String toString() {
            return place.file() + ":" + place.offset() + "@" + begun;
        }
    }
}
