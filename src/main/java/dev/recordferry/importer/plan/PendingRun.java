package dev.recordferry.importer.plan;

import java.util.List;

/** The files of one run that the target needs. */
public record PendingRun(String stream, long run, List<PendingFile> files) {
    @Override
    public String toString() {
        return "run " + run;
    }
}
