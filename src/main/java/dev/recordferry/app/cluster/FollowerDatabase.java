package dev.recordferry.app.cluster;

import dev.recordferry.config.ClusterSettings;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.follow.position.SharedPosition;
import java.sql.SQLException;

/** A follower's connections to the cluster's database. The constructor opens none. */
public final class FollowerDatabase implements SharedPosition.Connections, AutoCloseable {
    private final ClusterDatabase database;

    public FollowerDatabase(ClusterSettings settings) {
        database = new ClusterDatabase(settings.database());
    }

    @Override
    public Sql begin() {
        try {
            return new Sql(database.getConnection(), database::failed);
        } catch (SQLException reasonHiddenByThePool) {
            // A direct connection gives the server's own reason.
            return database.beginExclusive();
        }
    }

    @Override
    public Sql beginWithDdlLock() {
        return database.beginExclusive();
    }

    @Override
    public boolean isPermanent(Sql.Failed failure) {
        return ClusterDatabase.isPermanent(failure);
    }

    @Override
    public void close() {
        database.close();
    }
}
