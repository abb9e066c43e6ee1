package dev.recordferry.importer;

import dev.recordferry.database.Ledger;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How old the target's data is.
 *
 * @param asOf the latest time at which the source is known to have matched the target; null before the first import
 * @param caughtUp whether the target has applied the run in the exporter's heartbeat
 */
record Lag(
        @Nullable Instant asOf, boolean caughtUp, @Nullable Duration limit) {
    /** An idle exporter's heartbeat counts as fresh data; a stopped one writes none. */
    static Lag of(ImportContext context, Optional<Ledger.Entry> entry) {
        Instant runTime = entry.map(applied -> ImporterState.of(applied).time()).orElse(null);
        if (runTime == null) {
            return new Lag(null, false, context.settings().maxLag());
        }
        Ledger.Entry applied = entry.orElseThrow();
        boolean caughtUp = context.runs()
                .heartbeat()
                .filter(beat -> beat.run() > applied.run())
                .isEmpty();
        return new Lag(
                context.runs().lastConfirmedAt(applied.stream(), applied.run(), runTime),
                caughtUp,
                context.settings().maxLag());
    }

    Optional<Duration> age() {
        return Optional.ofNullable(asOf).map(time -> Duration.between(time, Instant.now()));
    }

    /** Empty unless the data is older than {@code maxLag}. */
    Optional<Problem> problem() {
        if (limit == null || age().filter(age -> age.compareTo(limit) <= 0).isPresent()) {
            return Optional.empty();
        }
        String remedy = caughtUp
                ? "The exporter has not been heard from since: check that it runs, and that any replica that it reads is replaying."
                : "Runs are waiting to be imported.";
        return age().map(age -> Problem.of("The data is " + Wording.duration(age) + " old, and maxLag is "
                                + Wording.duration(limit))
                        .remedy(remedy))
                .or(() -> Optional.of(Problem.of("The target has no data yet, and maxLag is set")
                        .remedy("Check that the exporter runs.")));
    }
}
