package dev.recordferry.masking.rules;

import dev.recordferry.database.Engine;
import dev.recordferry.masking.value.ValueType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.function.DoubleUnaryOperator;

/**
 * Replaces a geometry in well-known binary with the smallest one of its type, SRID and dimensions. Moving the original
 * would not be enough, since the shape of a track or a plot can be found on a map.
 */
final class WkbGeometry {
    private static final int POINT = 1;
    private static final int LINE = 2;
    private static final int POLYGON = 3;
    private static final int COLLECTION = 7;
    private static final int TYPE = 0xffff;
    private static final int HAS_SRID = 0x20000000;
    private static final int HAS_Z_OR_M = 0xc0000000;
    private static final int MAX_BYTES = 256;
    private static final double SIDE = 1.0 / 1024;
    private static final int[][] SQUARE = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};

    private WkbGeometry() {}

    /**
     * @param value in hexadecimal: extended WKB, or on MySQL an SRID and WKB
     * @param move gives each new coordinate from that of the original's first point
     */
    static String replace(String value, ValueType columnType, DoubleUnaryOperator move) {
        String prefix = value.startsWith("\\x") ? "\\x" : "";
        HexFormat hex = prefix.isEmpty() ? HexFormat.of().withUpperCase() : HexFormat.of();
        ByteBuffer in = ByteBuffer.wrap(hex.parseHex(
                value.substring(prefix.length(), Math.min(value.length(), prefix.length() + 2 * MAX_BYTES))));
        ByteBuffer out = ByteBuffer.allocate(MAX_BYTES);
        if (columnType.has(Engine.Trait.SRID_PREFIXED_GEOMETRY)) {
            out.putInt(in.getInt());
        }
        byte order = in.get();
        in.order(order == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        int code = in.getInt();
        out.order(in.order()).put(order).putInt(code);
        if ((code & HAS_SRID) != 0) {
            out.putInt(in.getInt());
        }
        int type = code & TYPE;
        double[] first = firstPoint(in, type);
        if (first.length == 0) {
            return prefix + hex.formatHex(out.putInt(0).array(), 0, out.position());
        }
        if (type > POLYGON) {
            type = type == COLLECTION ? POINT : type - POLYGON;
            out.putInt(1).put(order).putInt((code & HAS_Z_OR_M) | type);
        }
        int points = type == POINT ? 1 : type == LINE ? 2 : SQUARE.length;
        if (type == POLYGON) {
            out.putInt(1);
        }
        if (type != POINT) {
            out.putInt(points);
        }
        double x = move.applyAsDouble(first[0]);
        double y = move.applyAsDouble(first[1]);
        for (int i = 0; i < points; i++) {
            out.putDouble(x + SIDE * SQUARE[i][0]).putDouble(y + SIDE * SQUARE[i][1]);
            for (int more = Integer.bitCount(code & HAS_Z_OR_M); more > 0; more--) {
                out.putDouble(Double.isNaN(x) ? x : 0);
            }
        }
        return prefix + hex.formatHex(out.array(), 0, out.position());
    }

    /** None for an empty geometry, and for curves and surfaces, which thus become empty. */
    private static double[] firstPoint(ByteBuffer in, int type) {
        if (type > COLLECTION
                || in.remaining() < 2 * Double.BYTES
                || (type != POINT && in.getInt() == 0)
                || (type == POLYGON && in.getInt() == 0)) {
            return new double[0];
        }
        if (type <= POLYGON) {
            return new double[] {in.getDouble(), in.getDouble()};
        }
        in.get();
        return firstPoint(in, in.getInt() & TYPE);
    }
}
