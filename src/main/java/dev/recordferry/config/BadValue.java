package dev.recordferry.config;

/** Why a value cannot be used, and what to write instead. Whoever catches it adds the key and the line. */
public final class BadValue extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String reason;

    /** The reason must not quote the value, which may be a secret. */
    BadValue(String reason) {
        super(reason);
        this.reason = reason;
    }

    public String reason() {
        return reason;
    }
}
