package dev.recordferry.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Splits a settings file into assignments. {@link java.util.Properties} would not do: it drops backslashes, line
 * numbers and repeated keys.
 */
final class PropertiesText {
    static final int MAX_BYTES = 1024 * 1024;

    private static final Pattern ASSIGNMENT =
            Pattern.compile("((?:\\\\[ =:]|[^\\s=:])++)\\s*+[=:](.*)", Pattern.DOTALL);
    private static final Pattern COMMENT = Pattern.compile("\\s#(?![>-])");
    private static final Pattern NEW_KEY = Pattern.compile("[\\w.-]++\\s*+=");

    private PropertiesText() {}

    static List<Assignment> read(Path file, Mistakes mistakes) {
        List<String> lines = text(file).lines().toList();
        List<Assignment> assignments = new ArrayList<>();
        int next = 0;
        while (next < lines.size()) {
            int number = next + 1;
            String first = lines.get(next++).strip();
            if (saysNothing(first)) {
                continue;
            }
            StringBuilder line = new StringBuilder(first);
            while (next < lines.size() && leadsOn(lines.get(next - 1)) && continues(lines.get(next))) {
                line.deleteCharAt(line.length() - 1).append(lines.get(next++).strip());
            }
            Matcher parts = ASSIGNMENT.matcher(line);
            if (parts.matches()) {
                String key = parts.group(1).replaceAll("\\\\([ =:])", "$1");
                assignments.add(new Assignment(key, parts.group(2).strip(), number, false));
            } else {
                mistakes.add(
                        number,
                        "line " + number + ": This is not KEY=VALUE. Add the =, or begin a comment with #."
                                + " A space in a key needs a \\ before it.");
            }
        }
        return assignments;
    }

    private static boolean saysNothing(String line) {
        return line.isEmpty() || line.startsWith("#") || line.startsWith("!");
    }

    /** A line with a comment does not, or the comment would swallow the next. */
    private static boolean leadsOn(String line) {
        return line.strip().endsWith("\\") && !COMMENT.matcher(line).find();
    }

    /** A path or a password may end in a backslash, so it joins only a line that cannot stand alone. */
    private static boolean continues(String line) {
        String bare = line.strip();
        return !bare.isEmpty()
                && !bare.startsWith("#")
                && !line.startsWith("!")
                && !Assignment.hasPrefix(bare)
                && !NEW_KEY.matcher(line).lookingAt();
    }

    private static String text(Path file) {
        try (InputStream in = BOMInputStream.builder()
                .setInputStream(Files.newInputStream(file))
                .get()) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw unreadable(file, "it is larger than 1 MB. Check that -c names the settings file.");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            if (text.indexOf(0) >= 0) {
                throw notUtf8(file);
            }
            return text;
        } catch (CharacterCodingException e) {
            throw notUtf8(file);
        } catch (NoSuchFileException e) {
            throw unreadable(
                    file,
                    PlatformText.undecodable(System.getProperty("user.dir"))
                            ? PlatformText.refusal("the working directory's name")
                            : "there is no such file. Create it, or name another with -c FILE.");
        } catch (AccessDeniedException e) {
            throw unreadable(file, "permission denied. Let this user read it.");
        } catch (IOException e) {
            throw unreadable(file, e.getMessage() + ". Name a readable file with -c FILE.");
        }
    }

    private static SettingsException notUtf8(Path file) {
        return unreadable(file, "it is not UTF-8 text (perhaps UTF-16 or a Windows code page). Save it as UTF-8.");
    }

    private static SettingsException unreadable(Path file, String why) {
        return new SettingsException("Cannot read the settings in " + file + ": " + why);
    }
}
