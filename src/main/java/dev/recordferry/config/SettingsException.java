package dev.recordferry.config;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;

/** A mistake in the settings or in how a command was called. The command exits with 2. */
public final class SettingsException extends FerryException {
    private static final long serialVersionUID = 1L;

    public SettingsException(Problem problem) {
        super(problem);
    }

    /** For a mistake whose message quotes no data, and none of a user's SQL. */
    public SettingsException(String what, String remedy) {
        super(what, remedy);
    }

    /** For users' code. */
    public SettingsException(String message) {
        super(message);
    }
}
