package dev.recordferry.database.h2.catalog;

import dev.recordferry.database.h2.internal.H2Type;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Replaced by {@link H2Type#line}. */
public final class ValueCodec {
    private ValueCodec() {}

    public static byte[] line(ResultSet row) throws SQLException {
        return H2Type.line(row);
    }
}
