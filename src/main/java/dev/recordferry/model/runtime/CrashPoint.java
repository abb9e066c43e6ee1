package dev.recordferry.model.runtime;

/**
 * The points between durable steps. With {@code -Drecordferry.crashAt=NAME}, the process halts there as if it were
 * killed, which is how the tests show that any crash is safe.
 */
public enum CrashPoint {
    AFTER_DATA_FILE,
    AFTER_STATE,
    AFTER_MANIFEST,
    AFTER_HEARTBEAT,
    DURING_RETENTION,
    AFTER_DEFINITIONS,
    AFTER_STAGING,
    AFTER_SHORT_TRANSACTION,
    BEFORE_COMMIT,
    AFTER_COMMIT;

    public static final int EXIT_CODE = 137;

    private static final String CHOSEN = System.getProperty("recordferry.crashAt", "");

    public void reached() {
        if (CHOSEN.equals(name())) {
            Runtime.getRuntime().halt(EXIT_CODE);
        }
    }
}
