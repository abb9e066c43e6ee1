package dev.recordferry.app.status;

import static java.util.stream.Collectors.joining;

import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.importer.ImporterStatus;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * An importer is judged by its target, and by what the bucket says of its exporter. One that is held is meant to stay
 * behind, so neither its schedule nor its exporter counts.
 */
final class ImporterRules {
    private final ImportPipeline importer;
    private final ComponentStatus.Builder status;

    ImporterRules(ImportPipeline importer, ComponentStatus.Builder status) {
        this.importer = importer;
        this.status = status;
    }

    /** @param exporter the one that writes its prefix, if these settings have it enabled */
    State apply(Optional<ExportPipeline> exporter, Optional<RunEntry> ownLastRun) {
        Optional<RunLog> ownLog = status.ask(importer::runLog);
        Optional<RunLog> exporterLog = status.ask(importer::exporterLog);
        ImporterStatus stored = importer.status();
        status.stored = new ComponentStatus.Stored(stored, stored.lines());
        status.asOf = stored.dataAsOf();
        status.held = stored.held();
        status.position = position(stored);
        status.addUnlessFound(State.LAGGING, stored.lagging());
        ownLog.ifPresent(log -> {
            RunLogRules rules = new RunLogRules(importer, log, status);
            rules.readRuns(stored.importedAt());
            rules.checkFailure(ledgerFailure(stored), ownLastRun);
            if (awaitsFirstImport(stored, log)) {
                rules.reportNeverRun();
            } else if (!stored.held() && !importer.settings().cron().isEmpty()) {
                checkSchedule(rules, log, stored);
            }
        });
        if (!stored.held()) {
            exporterLog.ifPresent(log -> checkExporter(exporter, log));
        }
        boolean empty = stored.run() == 0 && stored.newestRun() == 0;
        stored.problems()
                .forEach(problem -> status.addUnlessFound(empty ? State.NO_DATA : State.NEEDS_ATTENTION, problem));
        if (status.active != null) {
            return State.RUNNING;
        }
        return stored.held() ? State.HELD : stored.run() == 0 ? State.NO_RUN_YET : State.OK;
    }

    private static String position(ImporterStatus stored) {
        return Stream.of(
                        stored.run() == 0 ? "" : (stored.held() ? "held at run " : "run ") + stored.run(),
                        stored.pendingRuns() == 0 ? "" : Wording.number(stored.pendingRuns()) + " pending")
                .filter(words -> !words.isEmpty())
                .collect(joining(", "));
    }

    private static Optional<Finding> ledgerFailure(ImporterStatus stored) {
        Instant time = stored.lastErrorAt();
        Problem problem = stored.lastError();
        return time == null || problem == null
                ? Optional.empty()
                : Optional.of(new Finding(
                        State.FAILING, "The last import failed at " + Wording.time(time), List.of(problem), time));
    }

    /** False if something else explains the empty target: a failure, a blocker, or runs that are older than earliestDate. */
    private boolean awaitsFirstImport(ImporterStatus stored, RunLog log) {
        return stored.run() == 0
                && stored.pendingRuns() > 0
                && stored.problems().isEmpty()
                && log.failure() == null
                && (log.lastAttempt() == null || importer.settings().earliestDate() == null);
    }

    private void checkSchedule(RunLogRules rules, RunLog log, ImporterStatus stored) {
        if (log.lastAttempt() != null) {
            rules.checkSchedule(ObjectUtils.max(log.lastAttempt(), stored.lastErrorAt()));
        } else if (stored.pendingRuns() > 0) {
            // Version 0.1 recorded no attempt that found nothing to do, so one is known to be missed only if a run
            // waits.
            Instant waitingSince = importer.publishedAt(stored.run() + 1).orElse(null);
            rules.checkSchedule(ObjectUtils.max(stored.importedAt(), stored.lastErrorAt(), waitingSince));
        }
    }

    private void checkExporter(Optional<ExportPipeline> exporter, RunLog log) {
        RunEntry failure = log.failure();
        // An export whose later step failed has published its run.
        if (failure != null && failure.result() == RunEntry.Result.FAILED) {
            status.findings.add(Finding.ofRun(State.EXPORTER_FAILING, "Its exporter", failure, failure.problems()));
        }
        ActiveRun active = log.active();
        if (active != null && active.interrupted(status.now)) {
            Problem killed = Problem.of(
                            "Its exporter was interrupted in the run that began at " + Wording.time(active.began()))
                    .remedy("Run `export` on the exporter's host, or wait for its next scheduled run.");
            status.findings.add(new Finding(State.EXPORTER_FAILING, "", List.of(killed), active.refreshed()));
        }
        Instant lastAttempt = log.lastAttempt();
        Optional<Instant> missed = exporter.isPresent() && lastAttempt != null
                ? ScheduleRules.missed(exporter.get(), lastAttempt, log, status.now)
                : ScheduleRules.missed(log, status.now);
        missed.map(due -> Problem.of("Its exporter was due at " + Wording.time(due) + " and has not run")
                        .remedy("Check that `run` is up on the exporter's host. If the exporter's cron has changed,"
                                + " one `export` there records the new one."))
                .ifPresent(problem -> status.findings.add(Finding.of(State.EXPORTER_OVERDUE, problem)));
    }
}
