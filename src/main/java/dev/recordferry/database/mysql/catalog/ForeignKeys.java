package dev.recordferry.database.mysql.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.ForeignKey.Action;
import dev.recordferry.model.TableName;
import java.util.List;

/** Foreign keys as InnoDB treats them, and the SQL that follows one. A table with a schema is in another database. */
public final class ForeignKeys {
    /** The alias of the parent table. */
    public static final String PARENT = "recordferry_parent";

    private ForeignKeys() {}

    /** The result's actions are RESTRICT, CASCADE or SET NULL: InnoDB treats the other two as RESTRICT. */
    public static ForeignKey of(TableName child, Constraint constraint) {
        ForeignKey key = ForeignKey.of(child, constraint);
        Action onDelete = effective(key.onDelete());
        Action onUpdate = effective(key.onUpdate());
        return new ForeignKey(child, key.columns(), key.parent(), key.referenced(), onDelete, onUpdate, false);
    }

    /** The referenced columns, qualified by {@link #PARENT}. */
    public static List<String> parentFields(ForeignKey key) {
        return key.referenced().stream()
                .map(name -> PARENT + "." + Sql.quote(name))
                .toList();
    }

    /** A join and a WHERE clause that keep only the rows whose {@code fields} refer to no row of the parent table. */
    public static String orphans(ForeignKey key, String parentTable, List<String> fields) {
        List<String> referenced = parentFields(key);
        return " LEFT JOIN " + parentTable + " " + PARENT + " ON " + RowConditions.equal(referenced, fields) + " WHERE "
                + RowConditions.unmatched(referenced) + " AND " + RowConditions.noneNull(fields);
    }

    private static Action effective(Action action) {
        return action == Action.CASCADE || action == Action.SET_NULL ? action : Action.RESTRICT;
    }
}
