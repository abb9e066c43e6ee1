package dev.recordferry.config;

import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lists and reads the route, plugin and task files beside the settings. A failure is a {@link SettingsException}. */
public final class UserFiles {
    private static final long MAX_BYTES = 1 << 20;

    private UserFiles() {}

    /** In order. Empty if the path is not a folder. */
    public static List<Path> list(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> all = Files.list(folder)) {
            return all.sorted().toList();
        } catch (IOException e) {
            throw new SettingsException(Problem.of("Cannot list " + folder)
                    .details(String.valueOf(e.getMessage()))
                    .remedy("Check its permissions."));
        }
    }

    /** Reads UTF-8 text. For messages, {@code kind} names the file, as in {@code route file}. */
    public static String read(Path file, String kind, String remedyIfTooLarge) {
        String named = kind + " " + file;
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw new SettingsException(
                        "The " + named + " is larger than " + Wording.bytes(MAX_BYTES), remedyIfTooLarge);
            }
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw new SettingsException("The " + named + " is not UTF-8", "Save it in that encoding.");
        } catch (IOException e) {
            throw new SettingsException(Problem.of("Cannot read the " + named)
                    .details(String.valueOf(e.getMessage()))
                    .remedy("Check that it is there, and its permissions."));
        }
    }
}
