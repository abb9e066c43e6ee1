package dev.recordferry.follow.source;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoException;
import com.mongodb.MongoNodeIsRecoveringException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoTimeoutException;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import java.util.Set;

/** Classifies the driver's errors, and converts them to messages for the user. */
public final class MongoErrors {
    private static final int UNAUTHORIZED = 13;
    private static final int ON_A_VIEW = 166;
    private static final int TOKEN_NOT_FOUND = 280;
    private static final int HISTORY_LOST = 286;
    public static final int TOO_LARGE = 10334;
    private static final int NO_REPLICA_SET = 40573;

    /** The errors of a server or mongos while a replica set member is down or starting. */
    private static final Set<Integer> MEMBER_DOWN =
            Set.of(6, 7, 89, 91, 133, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436);

    private MongoErrors() {}

    /** Whether the error is worth retrying indefinitely. */
    public static boolean isOutage(MongoException e) {
        return e instanceof MongoSocketException
                || e instanceof MongoTimeoutException
                || e instanceof MongoNotPrimaryException
                || e instanceof MongoNodeIsRecoveringException
                || e instanceof MongoConnectionPoolClearedException
                || MEMBER_DOWN.contains(e.getCode())
                || (e instanceof MongoSecurityException
                        && e.getCause() instanceof MongoException cause
                        && isOutage(cause));
    }

    public static boolean isPositionLost(MongoException e) {
        return e.getCode() == HISTORY_LOST || e.getCode() == TOKEN_NOT_FOUND;
    }

    public static FerryException explain(MongoException e, CollectionAddress address, String resetAdvice) {
        if (isOutage(e)) {
            return new FerryException(
                    "Cannot reach a primary for " + address
                            + NetworkFailure.of(e)
                                    .or(() -> NetworkFailure.namedIn(String.valueOf(e.getMessage())))
                                    .map(kind -> ": " + kind.reason())
                                    .orElse(""),
                    "Check that the replica set is up, and that this host can reach its members by their own names.",
                    e);
        } else if (isPositionLost(e)) {
            return new FerryException(
                    "The position of " + address
                            + " is no longer in the server's oplog, so the changes since then cannot be read",
                    resetAdvice + " A larger oplog allows a longer pause.",
                    e);
        } else if (e instanceof MongoSecurityException) {
            return new FerryException(
                    "The login for " + address + " was refused",
                    "Check the user and the password, and add authSource=admin to the URL if the user is defined there.",
                    e);
        }
        return switch (e.getCode()) {
            case NO_REPLICA_SET -> noReplicaSet(address);
            case UNAUTHORIZED ->
                new FerryException(
                        "Not allowed to read " + address, "Log in as a user with the role read on its database.", e);
            case ON_A_VIEW ->
                new FerryException(
                        address + " is a view or a time series, and those have no change stream",
                        "Follow an ordinary collection.",
                        e);
            default -> {
                String message =
                        e instanceof MongoCommandException refusal ? refusal.getErrorMessage() : e.getMessage();
                Problem problem = Problem.of("Cannot read " + address)
                        .because("error " + e.getCode())
                        .details(String.valueOf(message));
                yield new FerryException(problem.remedy("The server's log may say more."), e);
            }
        };
    }

    static FerryException noReplicaSet(CollectionAddress address) {
        return new FerryException(
                "The server of " + address + " is not a replica set, so it has no change streams",
                "Start it with --replSet and run rs.initiate(); one member is enough.");
    }
}
