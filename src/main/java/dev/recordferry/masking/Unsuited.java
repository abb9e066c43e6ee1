package dev.recordferry.masking;

/** A rule or a value is not valid for a type. The message is a clause that gives the reason, and quotes no value. */
final class Unsuited extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unsuited(String why) {
        super(why);
    }

    String why() {
        return String.valueOf(getMessage());
    }
}
