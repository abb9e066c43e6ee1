package dev.recordferry.model;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A foreign key, in terms that every engine shares. It is derived from a {@link Constraint} or read from a server's
 * catalog, and is never stored.
 *
 * @param referenced the parent's columns, in the order of {@code columns}
 * @param temporal whether the last column is a PERIOD, which several parent rows may cover together
 */
public record ForeignKey(
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> referenced,
        Action onDelete,
        Action onUpdate,
        boolean temporal) {
    private static final Pattern QUOTED_NAME = Pattern.compile("\"[^\"]*\"|`[^`]*`");

    /** A referential action: what happens to child rows when their parent is deleted or its key changes. */
    public enum Action {
        NO_ACTION,
        RESTRICT,
        CASCADE,
        SET_NULL,
        SET_DEFAULT;

        /** The action that some SQL begins with, such as {@code SET NULL}, or else the default. */
        public static Action parse(String sql) {
            return Arrays.stream(values())
                    .filter(action -> sql.startsWith(action.name().replace('_', ' ')))
                    .findFirst()
                    .orElse(NO_ACTION);
        }

        /** Whether child rows make the parent's change fail. Otherwise they are deleted or updated. */
        public boolean restricts() {
            return this == NO_ACTION || this == RESTRICT;
        }
    }

    public static ForeignKey of(TableName child, Constraint key) {
        String clauses = QUOTED_NAME.matcher(key.definition()).replaceAll("");
        return new ForeignKey(
                child,
                key.columns(),
                requireNonNull(key.references()),
                key.referencedColumns(),
                Action.parse(StringUtils.substringAfter(clauses, " ON DELETE ")),
                Action.parse(StringUtils.substringAfter(clauses, " ON UPDATE ")),
                key.temporal());
    }

    /** Whether deleting or updating a parent row can delete or update child rows. */
    public boolean changesChildren() {
        return !onDelete.restricts() || !onUpdate.restricts();
    }
}
