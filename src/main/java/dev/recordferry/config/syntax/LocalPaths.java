package dev.recordferry.config.syntax;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Paths on this machine, as settings write them. */
public final class LocalPaths {
    private static final Pattern DRIVE = Pattern.compile("/?([A-Za-z]:.*)");

    private LocalPaths() {}

    /** An absolute path. Both kinds of slash separate folders, and {@code ~} is the user's home. */
    public static Path resolve(Path folder, String text) {
        boolean onDrive = DRIVE.matcher(text).matches();
        if (File.separatorChar == '/' && (onDrive || text.startsWith("\\"))) {
            throw new InvalidValueException(
                    "This is a Windows path, and this machine does not run Windows. Give a path on it.");
        }
        String path = (onDrive ? DRIVE.matcher(text).replaceFirst("$1") : text).replace('\\', '/');
        if (path.equals("~") || path.startsWith("~/")) {
            path = System.getProperty("user.home") + path.substring(1);
        }
        try {
            return folder.resolve(path).normalize();
        } catch (InvalidPathException e) {
            throw new InvalidValueException("This machine cannot use the path: " + e.getReason() + ". "
                    + (path.chars().allMatch(c -> c < 128)
                            ? "Choose another."
                            : PlatformText.USE_UTF8_LOCALE + ", or choose another."));
        }
    }

    /** Refuses a URL as {@link java.util.Properties#store} writes it, with a backslash before each colon. */
    public static void refuseEscapedUrl(String url) {
        if (url.contains("\\:")) {
            throw new InvalidValueException("Backslashes are not escapes in this file. Write : in place of \\:.");
        }
    }
}
