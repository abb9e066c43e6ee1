package dev.recordferry.database.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;

/**
 * What one {@code history enable} set up. It is stored as JSON in the enable note.
 *
 * @param renamed the columns that were renamed since the previous setup: new names by old ones
 * @param continues whether changes had been recorded without a gap until then
 */
public record HistorySetup(
        int format,
        String schema,
        String table,
        List<String> key,
        List<Column> columns,
        Map<String, String> renamed,
        boolean continues) {
    public static final int FORMAT = 1;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** It is {@code cascaded} if triggers on parent tables record the changes that foreign key actions make to it. */
    public record Column(String name, String type, boolean excluded, boolean cascaded) {}

    public static HistorySetup parse(TableName history, String json) {
        try {
            JsonNode tree = JSON.readTree(json);
            if (tree.path("format").asInt() > FORMAT) {
                throw new FerryException(
                        "The history in " + history + " has format " + tree.path("format")
                                + ", and this release reads up to " + FORMAT,
                        "Use a newer RecordFerry.");
            }
            return JSON.treeToValue(tree, HistorySetup.class);
        } catch (JsonProcessingException e) {
            throw new FerryException(
                    "An enable note in " + history + " is damaged", "Restore that table from a backup.", e);
        }
    }

    public String json() {
        return JSON.valueToTree(this).toString();
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** The columns that are excluded, or those that are not. */
    public List<String> names(boolean excluded) {
        return columns.stream()
                .filter(column -> column.excluded() == excluded)
                .map(Column::name)
                .toList();
    }
}
