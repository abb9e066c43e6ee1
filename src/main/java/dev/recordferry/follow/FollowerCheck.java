package dev.recordferry.follow;

import com.mongodb.MongoException;
import dev.recordferry.model.Outcome;
import dev.recordferry.model.Words;
import java.util.Optional;

/** Tries what a follower needs, beside one that may be running, and changes nothing. */
public final class FollowerCheck {
    private FollowerCheck() {}

    public static Outcome run(FollowerConfig config) {
        PositionStore store = config.positions();
        Optional<Position> saved = store.read();
        if (!config.dryRun) {
            store.requireWritable();
        }
        try (Source source = new Source(config)) {
            Position now = source.now();
            source.probe(saved.orElse(now));
            if (!source.exists()) {
                config.report.line(
                        "There is no collection " + config.address + " yet. The follower would wait for it.");
            }
        } catch (MongoException e) {
            throw Faults.explain(e, config);
        }
        return Outcome.done(saved.map(position -> "Ready to go on from " + Words.time(position.time()) + ".")
                .orElse("Ready for a first start, which keeps its position in " + store.place() + "."));
    }
}
