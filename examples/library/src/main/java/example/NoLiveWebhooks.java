package example;

import dev.recordferry.api.SaveFilter;
import dev.recordferry.model.Row;

/** A filter: webhooks arrive switched off, so that staging calls nobody. META-INF/services names it. */
public final class NoLiveWebhooks implements SaveFilter {
    @Override
    public boolean shouldSave(Row row) {
        if (row.table().equalsIgnoreCase("webhooks")) {
            row.set("active", "f");
        }
        return true;
    }
}
