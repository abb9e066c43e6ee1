package dev.recordferry.app.cluster;

import dev.recordferry.config.ClusterSettings;
import dev.recordferry.model.runtime.Outcome;

/** The part of {@code check} that tests the cluster's database. */
public final class ClusterCheck {
    private ClusterCheck() {}

    /** Does what a node would do on joining, and rolls it back. */
    public static Outcome run(ClusterSettings settings) {
        ClusterDatabase database = new ClusterDatabase(settings.database());
        try {
            return Cluster.clockWarning(database.prepareAndRollBack())
                    .map(Outcome::bad)
                    .orElse(Outcome.done("This node can join."));
        } finally {
            database.close();
        }
    }
}
