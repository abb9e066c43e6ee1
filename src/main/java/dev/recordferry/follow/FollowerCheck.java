package dev.recordferry.follow;

import com.mongodb.MongoException;
import dev.recordferry.follow.position.FollowerPosition;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.MongoErrors;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import java.util.Optional;

/** Tries what a follower needs, beside one that may be running, and changes nothing. */
public final class FollowerCheck {
    private FollowerCheck() {}

    public static Outcome run(FollowerConfig config) {
        PositionStore store = config.positions();
        Optional<FollowerPosition> saved = store.read();
        if (!config.dryRun) {
            store.requireWritable();
        }
        try (FollowedCollection source = new FollowedCollection(config)) {
            FollowerPosition now = source.now();
            source.probe(saved.orElse(now));
            if (!source.exists()) {
                config.report.line(
                        "There is no collection " + config.address + " yet. The follower would wait for it.");
            }
        } catch (MongoException e) {
            throw MongoErrors.explain(e, config);
        }
        return Outcome.done(saved.map(position -> "Ready to go on from " + Wording.time(position.time()) + ".")
                .orElse("Ready for a first start, which keeps its position in " + store.place() + "."));
    }
}
