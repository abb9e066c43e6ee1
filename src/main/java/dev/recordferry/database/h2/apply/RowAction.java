package dev.recordferry.database.h2.apply;

import dev.recordferry.database.jdbc.Sql;

/** What becomes of a row that the target has. */
enum RowAction {
    /** It is overwritten by a planned row. */
    UPDATE,
    /** Its planned row is the same. */
    SAME,
    /** It is deleted and inserted again, since H2 never updates a GENERATED ALWAYS identity. */
    REINSERT,
    /** The source deleted it. */
    DELETE,
    /** The target's own ON DELETE CASCADE takes it. */
    CASCADE,
    /** It is in the way of the source's rows. */
    DISPLACE;

    /** The condition that the row whose fate is {@code f} goes for good. */
    static final String GONE = "f.n IS NULL";

    String literal() {
        return Sql.literal(name());
    }

    /** The condition that {@code f} is this fate. */
    String is() {
        return "f.fate = " + literal();
    }
}
