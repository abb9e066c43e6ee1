import dev.recordferry.api.DeleteFilter;
import dev.recordferry.api.SaveFilter;
import dev.recordferry.model.Key;
import dev.recordferry.model.Row;

/** Keeps staging from writing to real customers, and from losing what its testers have set up. */
public final class StagingFilter implements SaveFilter, DeleteFilter {
    @Override
    public boolean shouldSave(Row row) {
        if (!row.table().equalsIgnoreCase("customers")) {
            return true;
        }
        // Change: nobody gets a newsletter from staging.
        row.set("newsletter", "f");
        // Merge: a plan that staging already has wins over production's.
        row.current().ifPresent(current -> row.set("plan", current.get("plan")));
        // Refuse: these never arrive.
        return !"internal".equals(row.get("kind"));
    }

    @Override
    public boolean shouldDelete(String table, Key key) {
        // The testers' scripts rely on the first customer.
        return !(table.equalsIgnoreCase("customers") && "1".equals(key.get("id")));
    }
}
