package dev.recordferry.app.status;

import dev.recordferry.app.pipeline.Component;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one exporter, importer, follower or backfill at one moment.
 *
 * @param readAt that moment
 * @param findings everything that needs attention, the most serious first
 * @param pastError the latest error, if there is no current failure
 * @param position its progress, in words; empty if there is none
 * @param asOf the time from which its lag counts
 * @param active the run under way on any host; null also if it was interrupted, which is a finding
 * @param runs the stored record, oldest first
 * @param held whether it is an importer that stays at a run until {@code import --to latest}
 * @param stored what only the {@code status} command shows; null if nothing could be read
 */
public record ComponentStatus(
        Component component,
        Instant readAt,
        State state,
        List<Finding> findings,
        @Nullable Finding pastError,
        String position,
        @Nullable Instant asOf,
        @Nullable ActiveRun active,
        List<RunEntry> runs,
        @Nullable Instant lastSuccess,
        boolean held,
        @Nullable Stored stored) {

    /** The status of the component's own kind, such as an {@code ImporterStatus}, and its text. Both may quote data. */
    public record Stored(Record value, List<String> lines) {}

    public static ComponentStatus unanswered(Component component, Finding why) {
        Builder status = new Builder(component, Instant.now());
        status.findings.add(why);
        return status.build(why.state());
    }

    public boolean healthy() {
        return state.tone().healthy();
    }

    public Optional<Duration> lag() {
        return Optional.ofNullable(asOf).map(time -> ObjectUtils.max(Duration.ZERO, Duration.between(time, readAt)));
    }

    /** Fills in what could not be read from an earlier status, so that the lag keeps growing through an outage. */
    public ComponentStatus orAsLastKnown(ComponentStatus earlier) {
        if (state != State.NO_ANSWER) {
            return this;
        }
        return new ComponentStatus(
                component,
                readAt,
                state,
                findings,
                pastError,
                position.isEmpty() ? earlier.position : position,
                asOf == null ? earlier.asOf : asOf,
                active,
                runs.isEmpty() ? earlier.runs : runs,
                ObjectUtils.max(lastSuccess, earlier.lastSuccess),
                held || earlier.held,
                stored);
    }

    static final class Builder {
        final Component component;
        final Instant now;
        final List<Finding> findings = new ArrayList<>();
        String position = "";
        List<RunEntry> runs = List.of();
        boolean held;

        @Nullable
        Finding pastError;

        @Nullable
        Instant asOf;

        @Nullable
        ActiveRun active;

        @Nullable
        Instant lastSuccess;

        @Nullable
        Stored stored;

        Builder(Component component, Instant now) {
            this.component = component;
            this.now = now;
        }

        /** Empty, with a finding, if the database or bucket fails to answer. */
        <T> Optional<T> ask(Supplier<T> query) {
            try {
                return Optional.of(query.get());
            } catch (RuntimeException e) {
                addUnlessFound(State.NO_ANSWER, FerryException.explain(e).problem());
                return Optional.empty();
            }
        }

        void addUnlessFound(State state, @Nullable Problem problem) {
            if (problem != null
                    && findings.stream()
                            .flatMap(finding -> finding.problems().stream())
                            .noneMatch(found -> Finding.isSame(found, problem))) {
                findings.add(Finding.of(state, problem));
            }
        }

        boolean hasFinding(State state) {
            return findings.stream().anyMatch(finding -> finding.state() == state);
        }

        /** @param otherwise its state if nothing needs attention */
        ComponentStatus build(State otherwise) {
            List<Finding> sorted = findings.stream()
                    .sorted(Comparator.comparing(Finding::state))
                    .toList();
            State state = sorted.isEmpty() ? otherwise : sorted.get(0).state();
            return new ComponentStatus(
                    component, now, state, sorted, pastError, position, asOf, active, runs, lastSuccess, held, stored);
        }
    }
}
