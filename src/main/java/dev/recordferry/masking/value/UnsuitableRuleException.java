package dev.recordferry.masking.value;

/** A rule or a value is not valid for a type. The message is a clause that gives the reason, and quotes no value. */
public final class UnsuitableRuleException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnsuitableRuleException(String why) {
        super(why);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
