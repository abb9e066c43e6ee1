package dev.recordferry.database.h2.apply;

import dev.recordferry.database.jdbc.Sql;

/** What a {@link TablePlan} does to an existing row of the target. */
enum RowAction {
    /** It is overwritten by a planned row. */
    UPDATE,
    /** It equals its planned row, and is not written. */
    SAME,
    /** It is deleted and inserted again, since H2 never updates a GENERATED ALWAYS identity. */
    REINSERT,
    /** The source deleted it. */
    DELETE,
    /** The target's ON DELETE CASCADE deletes it. */
    CASCADE,
    /** It conflicts with the source's rows, and {@code sourceWins} deletes it. */
    DISPLACE;

    /** The condition that the action {@code f} deletes its row permanently. */
    static final String DELETED = "f.n IS NULL";

    String literal() {
        return Sql.literal(name());
    }

    /** The condition that {@code f} is this action. */
    String is() {
        return "f.row_action = " + literal();
    }
}
