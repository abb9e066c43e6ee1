package dev.recordferry.exporter;

import dev.recordferry.model.FerryException;

/** Another exporter published the run that this one was making. */
final class ConcurrentExportException extends FerryException {
    private static final long serialVersionUID = 1L;

    ConcurrentExportException(long run) {
        super("Another exporter published run " + run + " first", "");
    }
}
