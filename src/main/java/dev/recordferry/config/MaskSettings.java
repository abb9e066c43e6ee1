package dev.recordferry.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * An exporter's masks, as they were written. Which columns they mean is known only with a snapshot.
 *
 * @param secret null if none is set, which only an export refuses
 * @param file what {@code maskFile} names; its lines are among the entries
 * @param fileMissing whether that file did not exist, which only an export refuses
 * @param groups the conditions of {@code tables.<t>.rows.<group>}, by the group's name in lower case
 */
public record MaskSettings(
        List<Entry> entries,
        @Nullable Secret secret,
        @Nullable Path file,
        boolean fileMissing,
        boolean withholdNewColumns,
        Locale locale,
        Map<String, PerTable<String>> groups) {
    public static final MaskSettings NONE =
            new MaskSettings(List.of(), null, null, false, false, Locale.ENGLISH, Map.of());

    private static final int SHORTEST_SECRET = 16;
    private static final Pattern RULE = Pattern.compile("(\\w++)\\s*+(\\(.*\\))?", Pattern.DOTALL);

    /**
     * One line of the settings.
     *
     * @param key its whole key, for messages
     * @param column a name or a glob
     * @param path such as {@code /contacts/phone}; empty for the whole column
     * @param rule with its name in lower case
     * @param group a key of {@link #groups}; null if the line holds for all rows
     */
    public record Entry(
            String key,
            TypePattern tables,
            String column,
            String path,
            String rule,
            @Nullable String group) {}

    /** Whether any setting asks for masking. */
    public boolean enabled() {
        return !entries.isEmpty() || secret != null || file != null || withholdNewColumns || !groups.isEmpty();
    }

    static MaskSettings read(Section section) {
        List<Entry> entries = new ArrayList<>();
        section.perPlace("mask", MaskSettings::rule).forEach((place, found) -> {
            String column = StringUtils.substringBefore(place, '/');
            String path = place.substring(column.length());
            for (PerTable.Entry<String> entry : found.entries()) {
                if (path.endsWith("/") || path.contains("//")) {
                    section.mistake(
                            entry.key(), "A step of the path is empty. Write it like profile/contacts/*/phone.");
                }
                entries.add(new Entry(entry.key(), entry.tables(), Syntax.unquote(column), path, entry.value(), null));
            }
        });
        return new MaskSettings(
                List.copyOf(entries),
                section.optional("maskSecret", Syntax.PASSWORD, MaskSettings::secret)
                        .orElse(null),
                null,
                false,
                false,
                Locale.ENGLISH,
                Map.of());
    }

    private static String rule(String text) {
        Matcher rule = RULE.matcher(text);
        if (!rule.matches()) {
            throw new BadValue("Write one rule, such as email, null, keep or value(some text).");
        }
        return rule.group(1).toLowerCase(Locale.ROOT) + requireNonNullElse(rule.group(2), "");
    }

    private static Secret secret(String text) {
        if (text.strip().length() < SHORTEST_SECRET) {
            throw new BadValue("The secret is too short. Give it at least " + SHORTEST_SECRET
                    + " random characters, such as those of `openssl rand -hex 32`.");
        }
        return new Secret(text.strip());
    }
}
