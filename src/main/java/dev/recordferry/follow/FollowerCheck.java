package dev.recordferry.follow;

import com.mongodb.MongoException;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import java.util.Optional;

/** Checks a follower's server and position store. It changes nothing, so the follower may be running. */
public final class FollowerCheck {
    private FollowerCheck() {}

    public static Outcome run(FollowerConfig config) {
        PositionStore store = config.positions();
        Optional<FollowerPosition> saved = store.read();
        if (!config.dryRun) {
            store.requireWritable();
        }
        try (FollowedCollection source = config.connect()) {
            FollowerPosition now = source.now();
            source.probe(saved.orElse(now));
            if (!source.exists()) {
                config.report.line(
                        "There is no collection " + config.address + " yet. The follower would wait for it.");
            }
        } catch (MongoException e) {
            throw config.explain(e);
        }
        return Outcome.done(saved.map(position -> "Ready to go on from " + Wording.time(position.time()) + ".")
                .orElse("Ready for a first start, which keeps its position in " + store.location() + "."));
    }
}
