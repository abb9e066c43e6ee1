package dev.recordferry.model.catalog;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A masking rule that was applied in a run, as the manifest records it.
 *
 * @param path within the column's value, such as {@code /contacts/phone}; empty for the whole column. For a row group's
 *     rule, {@code @} and the group's name follow.
 * @param fingerprint changes with anything that affects the column's masked values. It does not reveal the secret.
 */
public record AppliedMask(String column, String path, String rule, String fingerprint) {
    /** In place of a rule, for a collection's field that is exported unmasked without a line in the settings. */
    public static final String NO_RULE = "no rule";

    /** In place of a rule, for a column or member that has no line and is withheld. */
    public static final String UNDECIDED = "undecided";

    private static final Pattern GROUP = Pattern.compile("(?<!/)@([^@/]++)$");

    /** The row group that the rule is limited to; null if it applies to all rows. */
    public @Nullable String group() {
        Matcher group = GROUP.matcher(path);
        return group.find() ? group.group(1) : null;
    }

    public AppliedMask withoutGroup() {
        return new AppliedMask(column, GROUP.matcher(path).replaceFirst(""), rule, fingerprint);
    }
}
