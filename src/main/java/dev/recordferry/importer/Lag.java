package dev.recordferry.importer;

import dev.recordferry.database.Ledger;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How old the target's data is.
 *
 * @param asOf the latest time at which the source is known to have been as the target is; null before the first import
 * @param caughtUp whether the target has had the run that the exporter last told of
 */
record Lag(
        @Nullable Instant asOf, boolean caughtUp, @Nullable Duration limit) {
    /** A quiet exporter's heartbeat keeps the data fresh; a dead one's does not. */
    static Lag of(ImportContext mirror, Optional<Ledger.Entry> entry) {
        Instant runTime = entry.map(had -> ImporterState.of(had).time()).orElse(null);
        if (runTime == null) {
            return new Lag(null, false, mirror.settings().maxLag());
        }
        Ledger.Entry had = entry.orElseThrow();
        boolean caughtUp =
                mirror.runs().heartbeat().filter(beat -> beat.run() > had.run()).isEmpty();
        return new Lag(
                mirror.runs().confirmed(had.stream(), had.run(), runTime),
                caughtUp,
                mirror.settings().maxLag());
    }

    Optional<Duration> age() {
        return Optional.ofNullable(asOf).map(time -> Duration.between(time, Instant.now()));
    }

    Outcome judge() {
        if (limit == null || age().filter(age -> age.compareTo(limit) <= 0).isPresent()) {
            return Outcome.idle("");
        }
        return Outcome.bad(age().map(age ->
                        "The data is " + Wording.duration(age) + " old, and maxLag is " + Wording.duration(limit) + ". "
                                + (caughtUp
                                        ? "The exporter has not been heard from since: check that it runs, and that any replica that it reads is replaying."
                                        : "Runs are waiting to be imported."))
                .orElse("The target has no data yet, and maxLag is set. Check that the exporter runs."));
    }
}
