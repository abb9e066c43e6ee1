package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.exporter.ExporterStatus;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;

/** An exporter is judged by its bucket alone, so that every host comes to the same verdict. */
final class ExporterRules {
    private ExporterRules() {}

    static State apply(ExportPipeline exporter, Optional<RunEntry> ownLastRun, ComponentStatus.Builder status) {
        // The record is read first: a run that ends in between then shows as under way, and not as missing.
        Optional<RunLog> found = status.ask(exporter::runLog);
        ExporterStatus stored = exporter.status();
        status.stored = new ComponentStatus.Stored(stored, stored.lines());
        status.asOf = stored.lastPoll();
        if (stored.run() > 0) {
            Long logBytes = stored.heldLogBytes();
            status.position =
                    "run " + stored.run() + (logBytes == null ? "" : ", " + Wording.bytes(logBytes) + " of log held");
        }
        found.ifPresent(log -> {
            RunLogRules rules = new RunLogRules(exporter, log, status);
            rules.readRuns(stored.lastPoll());
            rules.checkFailure(Optional.empty(), ownLastRun);
            if (stored.run() > 0) {
                rules.checkSchedule(ObjectUtils.max(log.lastAttempt(), stored.lastPoll()));
            } else if (stored.error() == null) {
                rules.checkSchedule(log.failure() == null ? null : log.lastAttempt());
            }
        });
        status.addUnlessFound(State.NEEDS_ATTENTION, stored.error());
        return status.active == null ? State.OK : State.RUNNING;
    }
}
