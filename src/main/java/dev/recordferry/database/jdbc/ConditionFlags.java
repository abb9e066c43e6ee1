package dev.recordferry.database.jdbc;

import java.util.List;

/** The SQL for the last field of {@link dev.recordferry.database.Snapshot#slices}, which says which conditions a row meets. */
public final class ConditionFlags {
    private ConditionFlags() {}

    /** With a comma before it; empty if there are no conditions. A condition may end in a comment. */
    public static String field(List<String> conditions) {
        return conditions.stream()
                .map(condition -> "CASE WHEN (" + condition + "\n) THEN '1' ELSE '0' END")
                .reduce((before, flag) -> "CONCAT(" + before + ", " + flag + ")")
                .map(flags -> ", " + flags)
                .orElse("");
    }
}
