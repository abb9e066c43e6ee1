package dev.recordferry.masking;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.UserType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Constants that say nothing of any row, for a withheld column that cannot be NULL. The plainest comes first. */
final class Placeholders {
    private static final Pattern TYPE_NAME = Pattern.compile("(?:\\w++\\.)?(\\w++)");
    private static final Pattern SRID = Pattern.compile("(?:srid |, ?)(\\d++)");
    private static final Pattern DIMENSIONS =
            Pattern.compile("(?:point|string|polygon|collection|\\(geometry) ?(z?)(m?)\\b");

    /** In the order of their codes in well-known binary, from 1. */
    private static final List<String> SHAPES =
            List.of("point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "collection");

    private static final Map<String, String> POSTGRES = Map.ofEntries(
            Map.entry("interval", "00:00:00"),
            Map.entry("time", "00:00:00+00"),
            Map.entry("money", "$0.00"),
            Map.entry("oid", "0"),
            Map.entry("pg_lsn", "0/0"),
            Map.entry("jsonpath", "$"),
            Map.entry("cidr", "0.0.0.0/32"),
            Map.entry("macaddr", "00:00:00:00:00:00"),
            Map.entry("macaddr8", "00:00:00:00:00:00:00:00"),
            Map.entry("point", "(0,0)"),
            Map.entry("line", "{1,-1,0}"),
            Map.entry("lseg", "[(0,0),(0,0)]"),
            Map.entry("box", "(0,0),(0,0)"),
            Map.entry("path", "((0,0))"),
            Map.entry("polygon", "((0,0))"),
            Map.entry("circle", "<(0,0),0>"));

    private Placeholders() {}

    /** Some may not suit the column. Those of arrays and of the kind {@code OTHER} are spelled as the engine does. */
    static List<String> of(Column column, Catalog catalog) {
        if (column.type().array()) {
            return List.of("{}");
        }
        return switch (column.type().kind()) {
            case BOOLEAN -> List.of("f", "t");
            case INTEGER, DECIMAL, FLOAT -> List.of("0", "1", "10", "100", "2000", "1000000", "0.5", "-1");
            case TEXT, PADDED_TEXT ->
                List.of(
                        "",
                        "x",
                        "XX",
                        "XXX",
                        "withheld",
                        "0",
                        "00000",
                        "withheld@example.org",
                        "https://example.org/",
                        "{}");
            case BINARY -> List.of("\\x", "\\x00");
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> List.of("2000-01-01", "2037-01-01", "1971-01-01");
            case TIME -> List.of("00:00:00", "12:00:00", "23:59:59");
            case UUID -> List.of("00000000-0000-0000-0000-000000000000");
            case JSON, JSONB -> List.of("{}", "[]");
            case INET -> List.of(column.type().sql().startsWith("inet6") ? "::" : "0.0.0.0");
            case ENUM -> Form.of(column, catalog).labels();
            case OTHER -> other(column, catalog);
        };
    }

    private static List<String> other(Column column, Catalog catalog) {
        CompositeTypes types = new CompositeTypes(catalog);
        String base = types.baseType(column.type().sql());
        String sql = base.toLowerCase(Locale.ROOT);
        Matcher word = TYPE_NAME.matcher(sql);
        String name = word.lookingAt() ? word.group(1) : "";
        boolean postgres = catalog.engine().equals("postgresql");
        if (name.equals("bit")) {
            Matcher size = Pattern.compile("bit\\((\\d+)").matcher(sql);
            return List.of("0".repeat(size.lookingAt() ? Integer.parseInt(size.group(1)) : 1));
        } else if (name.startsWith("geo") || (!postgres && SHAPES.contains(name))) {
            return List.of(geometry(sql, catalog.engine()));
        } else if (!types.of(base).isEmpty()) {
            return List.of("(" + ",".repeat(types.of(base).size() - 1) + ")");
        } else if (name.endsWith("multirange")) {
            return List.of("{}");
        } else if (name.endsWith("range")
                || types.userType(base, UserType.Kind.RANGE).isPresent()) {
            return List.of("empty");
        } else if (name.equals("interval") && !postgres) {
            String unit = base.substring("interval ".length()).replaceAll("\\(.*?\\)", "");
            return List.of("0", "0-0", "0 00", "0 00:00", "0 00:00:00", "0:00", "0:00:00").stream()
                    .map(zero -> "INTERVAL '" + zero + "' " + unit)
                    .toList();
        }
        // The empty text is a tsvector, an hstore, XML, an ltree and MySQL's empty set.
        return List.of(requireNonNullElse(postgres || name.equals("time") ? POSTGRES.get(name) : null, ""));
    }

    /** The smallest shape of a column's kind, at the origin. */
    private static String geometry(String sql, String engine) {
        int shape = 1;
        for (int i = 0; i < SHAPES.size(); i++) {
            shape = sql.contains(SHAPES.get(i)) ? i + 1 : shape;
        }
        Matcher declared = SRID.matcher(sql);
        int srid = declared.find() ? Integer.parseInt(declared.group(1)) : sql.contains("geography") ? 4326 : 0;
        Matcher dimensions = DIMENSIONS.matcher(sql);
        int flags = dimensions.find()
                ? (dimensions.group(1).isEmpty() ? 0 : 0x80000000)
                        | (dimensions.group(2).isEmpty() ? 0 : 0x40000000)
                : 0;
        ByteBuffer out =
                ByteBuffer.allocate(256).order(engine.equals("h2") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        if (engine.equals("mysql")) {
            out.putInt(srid);
        }
        write(out, shape, flags, engine.equals("mysql") ? 0 : srid);
        String hex = HexFormat.of().formatHex(out.array(), 0, out.position());
        return engine.equals("postgresql") ? hex.toUpperCase(Locale.ROOT) : "\\x" + hex;
    }

    private static void write(ByteBuffer out, int shape, int flags, int srid) {
        out.put((byte) (out.order() == ByteOrder.LITTLE_ENDIAN ? 1 : 0))
                .putInt(shape | flags | (srid == 0 ? 0 : 0x20000000));
        if (srid != 0) {
            out.putInt(srid);
        }
        int points = shape == 3 ? 4 : shape;
        if (shape > 3) {
            write(out.putInt(1), (shape - 1) % 3 + 1, flags, 0);
            return;
        } else if (shape == 3) {
            out.putInt(1);
        }
        if (shape > 1) {
            out.putInt(points);
        }
        for (int i = 0; i < points; i++) {
            out.putDouble(i == 1 ? 1 : 0)
                    .putDouble(i == 2 ? 1 : 0)
                    .put(new byte[Double.BYTES * Integer.bitCount(flags)]);
        }
    }
}
