package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.exporter.ExporterStatus;
import dev.recordferry.follow.FollowerStatus;
import dev.recordferry.importer.ImporterStatus;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@code status --json} prints. Users' programs read these members, so none may be renamed or removed. */
public record StatusJson(
        boolean healthy,
        List<ExporterStatus> exporters,
        List<ImporterStatus> importers,
        List<FollowerStatus> followers,
        List<BackfillStatus> backfills,
        List<Part> components) {

    /**
     * The verdict on one component.
     *
     * @param mended its {@link ComponentStatus#pastError}
     * @param runs null unless they were asked for
     */
    public record Part(
            String kind,
            String name,
            boolean healthy,
            String state,
            List<Found> findings,
            @Nullable Found mended,
            @Nullable ActiveRun activeRun,
            @Nullable Instant lastSuccess,
            @Nullable List<Run> runs) {}

    public record Found(
            String state,
            String heading,
            List<Problem> problems,
            @Nullable Instant time) {}

    public record Run(
            Instant began,
            double seconds,
            String result,
            long firstRun,
            long lastRun,
            String summary,
            List<Problem> problems,
            List<Table> tables,
            List<String> definitions,
            int count,
            Instant firstBegan) {}

    public record Table(String table, long rows, String text) {}

    public static StatusJson of(Verdict verdict, boolean withRuns) {
        return new StatusJson(
                verdict.healthy(),
                stored(verdict, ExporterStatus.class),
                stored(verdict, ImporterStatus.class),
                stored(verdict, FollowerStatus.class),
                stored(verdict, BackfillStatus.class),
                verdict.statuses().stream()
                        .map(status -> part(status, withRuns))
                        .toList());
    }

    private static <S> List<S> stored(Verdict verdict, Class<S> kind) {
        return verdict.statuses().stream()
                .map(ComponentStatus::stored)
                .filter(Objects::nonNull)
                .map(ComponentStatus.Stored::value)
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    private static Part part(ComponentStatus status, boolean withRuns) {
        return new Part(
                status.component().kind(),
                status.component().name(),
                status.healthy(),
                status.state().label(),
                status.findings().stream().map(StatusJson::found).toList(),
                status.pastError() == null ? null : found(status.pastError()),
                status.active(),
                status.lastSuccess(),
                withRuns && status.component() instanceof Pipeline
                        ? status.runs().stream().map(StatusJson::run).toList()
                        : null);
    }

    private static Found found(Finding finding) {
        return new Found(finding.state().label(), finding.heading(), finding.problems(), finding.time());
    }

    private static Run run(RunEntry run) {
        return new Run(
                run.began(),
                run.took().toMillis() / 1000.0,
                run.result().label(),
                run.firstRun(),
                run.lastRun(),
                run.summary(),
                run.problems(),
                run.tables().stream()
                        .map(table -> new Table(table.table().toString(), table.rows(), table.text()))
                        .toList(),
                run.definitions(),
                run.count(),
                run.firstBegan());
    }
}
