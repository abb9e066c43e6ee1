package dev.recordferry.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A rule that a run's values went through.
 *
 * @param path where in the column's JSON, such as {@code /contacts/phone}; empty for the whole column. For a row group's line,
 *     {@code @} and the group follow.
 * @param fingerprint changes with all that decides the column's masked values. The secret cannot be read from it.
 */
public record AppliedMask(String column, String path, String rule, String fingerprint) {
    /** In place of a rule, for a collection's field that leaves unmasked because it was there before masks were. */
    public static final String NO_RULE = "no rule";

    /** In place of a rule, for a column or member that has no line and is withheld. */
    public static final String UNDECIDED = "undecided";

    private static final Pattern GROUP = Pattern.compile("(?<!/)@([^@/]++)$");

    /** Null if it holds for all rows. */
    public @Nullable String group() {
        Matcher group = GROUP.matcher(path);
        return group.find() ? group.group(1) : null;
    }

    public AppliedMask withoutGroup() {
        return new AppliedMask(column, GROUP.matcher(path).replaceFirst(""), rule, fingerprint);
    }
}
