package dev.recordferry.config.syntax;

import dev.recordferry.model.Problem;

/**
 * Text that Java decoded with the locale's charset: arguments, environment variables and system properties. Bytes that
 * it could not decode are lost, so a condition with them would silently match other rows.
 */
public final class PlatformText {
    public static final String USE_UTF8_LOCALE = "Start java with a UTF-8 locale, such as LC_ALL=C.UTF-8";

    private static final char REPLACEMENT = 0xFFFD;

    private PlatformText() {}

    public static boolean undecodable(String text) {
        return text.indexOf(REPLACEMENT) >= 0;
    }

    /** The error for such a text. {@code what} names it without quoting it, since it may be a secret. */
    public static Problem undecodableProblem(String what) {
        return Problem.of(what + " has characters that Java could not decode with this locale's charset, "
                        + System.getProperty("native.encoding"))
                .remedy(USE_UTF8_LOCALE + ", and pass the text as UTF-8.");
    }
}
