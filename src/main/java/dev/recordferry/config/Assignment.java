package dev.recordferry.config;

/**
 * A key and its value as the user wrote them.
 *
 * @param line where it begins in the file; 0 if it came from elsewhere
 * @param override whether it came from {@code --set}, which beats the file
 */
record Assignment(String key, String text, int line, boolean override) {
    static final String PREFIX = "recordferry.";

    static boolean hasPrefix(String key) {
        return key.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    boolean inFile() {
        return line > 0;
    }

    /** Where it was given, to stand before a message. */
    String place() {
        return inFile() ? "line " + line + ": " : override ? "--set " : "";
    }

    /** Without the value, which may be a secret. */
    @Override
    public String toString() {
        return place() + key;
    }
}
