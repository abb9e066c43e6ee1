package dev.recordferry.follow;

import com.mongodb.MongoException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.follow.position.FollowerPosition;
import dev.recordferry.follow.position.LeaseLostException;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.position.SharedPosition;
import dev.recordferry.follow.source.FollowedCollection;
import dev.recordferry.follow.source.MongoErrors;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One node's part in a follower that a cluster shares: it runs a {@link Follower} while it holds the lease, and else stands by. */
public final class SharedFollower implements RunningFollower {
    private static final Duration LEASE = Duration.ofSeconds(15);
    private static final Duration TO_CLOSE = Duration.ofSeconds(14);

    private final FollowerConfig config;
    private final SharedPosition shared;
    private final Duration lease;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CompletableFuture<Optional<FollowerErrors.Trouble>> ended = new CompletableFuture<>();
    private final AtomicLong earlierEvents = new AtomicLong();
    private volatile @Nullable Follower current;
    private volatile FollowerErrors.@Nullable Trouble trouble;
    private volatile boolean joined;
    private boolean everJoined;
    private String lastNotice = "";

    private SharedFollower(FollowerConfig config, SharedPosition shared, Duration lease) {
        this.config = config;
        this.shared = shared;
        this.lease = lease;
    }

    /** Returns at once, and waits in the background for servers that are away. */
    public static SharedFollower launch(FollowerConfig config, SharedPosition shared) {
        return launch(config, shared, LEASE);
    }

    static SharedFollower launch(FollowerConfig config, SharedPosition shared, Duration lease) {
        SharedFollower follower = new SharedFollower(config, shared, lease);
        Thread thread = new Thread(follower::run, "follower-lease-" + config.address.namespace());
        thread.setDaemon(true);
        thread.start();
        return follower;
    }

    private void run() {
        FollowerErrors.Trouble failure = null;
        try {
            do {
                tryToLead();
            } while (!stop.await(lease.toMillis() / 15, TimeUnit.MILLISECONDS));
        } catch (InterruptedException | RuntimeException | Error e) {
            FatalError.report(e);
            String message = String.valueOf(FerryException.explain(e).getMessage());
            failure = new FollowerErrors.Trouble(message, Instant.now());
            // A follower tells of its own failure.
            if (current == null) {
                config.report.line("Stopped. " + message);
            }
        } finally {
            ended.complete(Optional.ofNullable(failure));
        }
    }

    private void tryToLead() throws InterruptedException {
        try {
            // Without a stored position the row may have been lost, and this node may remember what it held.
            if (!joined || !shared.refresh()) {
                join();
            }
            Optional<PositionStore> held = stop.getCount() == 0 ? Optional.empty() : shared.acquire(lease);
            if (held.isPresent()) {
                notice("This node runs it now.");
                lead(held.get());
            } else if (stop.getCount() > 0) {
                notice("Standing by: another node holds its lease.");
            }
        } catch (LeaseLostException e) {
            current = null;
            notice(String.valueOf(e.getMessage()));
        } catch (Sql.Failed e) {
            if (!everJoined && shared.isMistake(e)) {
                throw e;
            }
            await(e);
        } catch (MongoException e) {
            if (!MongoErrors.isOutage(e)) {
                throw MongoErrors.explain(e, config);
            }
            await(MongoErrors.explain(e, config));
        }
    }

    /** Tries a position before relying on it: a file that has left the oplog must not replace a good position. */
    private void join() {
        FollowerPosition remembered = shared.lastSeen();
        FollowerPosition older = everJoined && remembered != null && !shared.refresh() ? remembered : null;
        if (!everJoined) {
            older = shared.olderFile().orElse(null);
            if (older != null) {
                probe(config, older);
                config.report.line("The cluster goes on from the position in " + config.oplogFile + ".");
            } else {
                Optional.ofNullable(shared.lastSeen())
                        .ifPresent(stored -> probe(config.keepingPositionIn(shared.readOnly()), stored));
            }
        }
        shared.join(older);
        joined = true;
        everJoined = true;
    }

    private static void probe(FollowerConfig config, FollowerPosition position) {
        try (FollowedCollection source = new FollowedCollection(config)) {
            source.probe(position);
        } catch (MongoException e) {
            throw MongoErrors.isOutage(e) ? e : MongoErrors.explain(e, config);
        }
    }

    private void lead(PositionStore held) throws InterruptedException {
        Follower follower = Follower.launch(config.keepingPositionIn(held));
        current = follower;
        try (follower) {
            while (stop.getCount() > 0 && !follower.await(lease.dividedBy(7))) {
                held.lock();
            }
        } finally {
            earlierEvents.addAndGet(follower.state().events());
        }
        follower.await();
    }

    private void await(FerryException outage) {
        joined = false;
        trouble = new FollowerErrors.Trouble(String.valueOf(outage.getMessage()), Instant.now());
        notice(outage.getMessage() + " This node keeps trying.");
    }

    private void notice(String text) {
        if (!text.equals(lastNotice)) {
            config.report.line(text);
        }
        lastNotice = text;
    }

    @Override
    public FollowerState state() {
        Follower leading = current;
        FollowerState its = leading == null ? null : leading.state();
        if (its != null && its.phase() != FollowerState.Phase.STOPPED && its.phase() != FollowerState.Phase.FAILED) {
            return new FollowerState(
                    its.phase(),
                    earlierEvents.get() + its.events(),
                    its.position(),
                    its.lastError(),
                    its.lastErrorTime());
        }
        FollowerState.Phase phase = joined
                ? FollowerState.Phase.STANDBY
                : trouble == null ? FollowerState.Phase.STARTING : FollowerState.Phase.RECONNECTING;
        FollowerErrors.Trouble last = trouble;
        if (ended.isDone()) {
            phase = ended.join().isPresent() ? FollowerState.Phase.FAILED : FollowerState.Phase.STOPPED;
            last = ended.join().orElse(last);
        }
        FollowerPosition position = shared.lastSeen();
        return new FollowerState(
                phase,
                earlierEvents.get(),
                position == null ? null : position.time(),
                last == null ? null : last.message(),
                last == null ? null : last.time());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void whenStopped(Runnable action) {
        ended.thenRun(action);
    }

    @Override
    public void stop() {
        stop.countDown();
        Optional.ofNullable(current).ifPresent(Follower::stop);
    }

    /** Does not wait for a server that hangs: the lease then ends by itself. */
    @Override
    public void close() {
        stop();
        ended.completeOnTimeout(Optional.empty(), TO_CLOSE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
