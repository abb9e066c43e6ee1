package dev.recordferry.masking;

/** A rule or a value does not suit a type. The message is a clause that says why, and holds no value. */
final class Unsuited extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unsuited(String why) {
        super(why);
    }

    String why() {
        return String.valueOf(getMessage());
    }
}
