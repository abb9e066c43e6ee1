package dev.recordferry.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.SettingsException;
import dev.recordferry.config.syntax.Assignment;
import dev.recordferry.config.syntax.Assignments;
import dev.recordferry.config.syntax.SettingsErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** docs/settings.md is the complete reference of the keys. */
class SettingsDocsTest {
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");
    private static final Pattern PREFIX = Pattern.compile("`(recordferry\\.(?:\\w+\\.NAME\\.)?)`");

    @Test
    void itListsEveryAcceptedKeyOnceAndNoOther() throws IOException {
        assertThat(documentedKeys()).containsExactlyInAnyOrderElementsOf(acceptedKeys());
    }

    /** A reader asks for all of its keys even after an error, so one unknown key of each kind reveals them all. */
    private static List<String> acceptedKeys() {
        SettingsErrors errors = new SettingsErrors();
        Assignments given = new Assignments(
                Assignments.KINDS.stream()
                        .map(kind -> new Assignment(Assignment.PREFIX + kind + ".name.unknown", "", 0, false, null))
                        .toList(),
                errors);

        assertThatThrownBy(() -> SettingsFile.read(Path.of("").toAbsolutePath(), given, errors, "the settings"))
                .isInstanceOf(SettingsException.class);

        return Assignments.KINDS.stream()
                .flatMap(kind -> given.sections(kind).stream())
                .flatMap(section ->
                        section.knownKeys().stream().map(key -> section.key().replace(".name", ".NAME") + "." + key))
                .toList();
    }

    /** The first column of each table headed "Key", under the prefixes that the last "These keys follow" names. */
    private static List<String> documentedKeys() throws IOException {
        List<String> keys = new ArrayList<>();
        List<String> prefixes = List.of();
        boolean inTable = false;
        for (String line : Files.readAllLines(Path.of("docs/settings.md"))) {
            if (line.startsWith("These keys follow")) {
                prefixes = groups(PREFIX, line);
            }
            inTable = line.startsWith("| Key |") || (inTable && line.startsWith("|"));
            if (inTable) {
                for (String prefix : prefixes) {
                    groups(CODE, line.split("\\|", -1)[1]).forEach(key -> keys.add(prefix + key));
                }
            }
        }
        return keys;
    }

    private static List<String> groups(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }
}
