package dev.recordferry.app.cluster;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.quartz.JobPersistenceException;
import org.quartz.impl.jdbcjobstore.InvalidConfigurationException;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.spi.OperableTrigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Quartz's clustered store, set to take over within seconds and to leave work to idle nodes. */
final class ClusterStore extends JobStoreTX {
    /** How often a node looks for a firing, and how far ahead. */
    static final long POLL_MILLIS = 1000;

    static final long RETRY_MILLIS = 2000;

    /** Quartz considers a node dead 7.5 seconds after a missed check-in. */
    private static final long CHECK_IN_MILLIS = 3000;

    private final BooleanSupplier busy;

    /** @param busy whether this node has a run under way */
    ClusterStore(String dataSource, BooleanSupplier busy) throws InvalidConfigurationException {
        this.busy = busy;
        setDataSource(dataSource);
        setTablePrefix(ClusterDatabase.PREFIX);
        setDriverDelegateClass(PostgreSQLDelegate.class.getName());
        setIsClustered(true);
        setAcquireTriggersWithinLock(true);
        // Job data is then stored as text, and nothing that the database holds is deserialized.
        setUseProperties("true");
        setClusterCheckinInterval(CHECK_IN_MILLIS);
        setDbRetryInterval(RETRY_MILLIS);
        setMisfireThreshold(2 * POLL_MILLIS);
        setMakeThreadsDaemons(true);
    }

    /** Logs under Quartz's name, so that this is silenced with the rest of Quartz. */
    @Override
    protected Logger getLog() {
        return LoggerFactory.getLogger(JobStoreTX.class);
    }

    /**
     * An idle node claims a firing ahead of its time, a busy one only once it is due. Left to Quartz, the node that ends
     * a run would claim the next at once, and the first node to start would keep all frequent pipelines.
     */
    @Override
    public List<OperableTrigger> acquireNextTriggers(long noLaterThan, int maxCount, long timeWindow)
            throws JobPersistenceException {
        return super.acquireNextTriggers(
                busy.getAsBoolean() ? System.currentTimeMillis() : noLaterThan, maxCount, timeWindow);
    }
}
