package dev.recordferry.app.notify;

import dev.recordferry.model.Wording;
import dev.recordferry.stream.codec.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/**
 * One message for the webhook. It holds no row, key or secret.
 *
 * @param part such as {@code importer primary}
 * @param status {@code failed} or {@code recovered}
 * @param text whole sentences, not yet escaped
 */
public record Notification(Instant time, String part, String status, String text) {
    /** Slack splits a longer message into several. */
    private static final int LONGEST_TEXT = 4000;

    public Notification {
        time = time.truncatedTo(ChronoUnit.SECONDS);
    }

    static Notification failed(Instant now, String part, String summary) {
        return new Notification(now, part, "failed", "RecordFerry: " + part + " failed. " + summary);
    }

    static Notification failedAgain(Instant now, String part, Instant since, String summary) {
        String text = "RecordFerry: " + part + " failed again (first at " + Wording.time(since) + "). " + summary;
        return new Notification(now, part, "failed", text);
    }

    static Notification recovered(Instant now, String part) {
        return new Notification(now, part, "recovered", "RecordFerry: " + part + " has recovered.");
    }

    /** The request's body. Its text has Slack's escapes, so that a table named {@code <!channel>} alerts nobody. */
    public String json() {
        String escaped = StringUtils.abbreviate(text, LONGEST_TEXT)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
        return Json.write(new TreeMap<>(Map.of("text", escaped, "time", time, "part", part, "status", status)));
    }
}
