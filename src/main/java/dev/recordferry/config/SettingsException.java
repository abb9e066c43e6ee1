package dev.recordferry.config;

import dev.recordferry.model.FerryException;

/** A mistake in the settings or in how a command was called. The command exits with 2. */
public final class SettingsException extends FerryException {
    private static final long serialVersionUID = 1L;

    public SettingsException(String message) {
        super(message);
    }
}
