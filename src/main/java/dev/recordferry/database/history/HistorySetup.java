package dev.recordferry.database.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;

/**
 * What one {@code history enable} set up, which it stores as JSON in a note.
 *
 * @param renamed the present names of columns that the setup before this one knew by another
 * @param continues whether changes had been recorded without a gap until then
 */
public record HistorySetup(
        int format,
        String schema,
        String table,
        List<String> key,
        List<Member> columns,
        Map<String, String> renamed,
        boolean continues) {
    public static final int FORMAT = 1;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** A column. It is {@code cascaded} if what foreign keys do to it is recorded by triggers on their parents. */
    public record Member(String name, String type, boolean excluded, boolean cascaded) {}

    public static HistorySetup parse(TableName log, String json) {
        try {
            JsonNode tree = JSON.readTree(json);
            if (tree.path("format").asInt() > FORMAT) {
                throw new FerryException("The history in " + log + " has format " + tree.path("format")
                        + ", and this release reads up to " + FORMAT + ". Use a newer RecordFerry.");
            }
            return JSON.treeToValue(tree, HistorySetup.class);
        } catch (JsonProcessingException e) {
            throw new FerryException("An enable note in " + log + " is damaged. Restore that table from a backup.", e);
        }
    }

    public String json() {
        return JSON.valueToTree(this).toString();
    }

    public List<String> names() {
        return columns.stream().map(Member::name).toList();
    }

    /** The columns that are excluded, or those that are not. */
    public List<String> names(boolean excluded) {
        return columns.stream()
                .filter(column -> column.excluded() == excluded)
                .map(Member::name)
                .toList();
    }
}
