package dev.recordferry.follow;

import dev.recordferry.config.FollowerSettings;
import dev.recordferry.database.bson.MongoUrl;
import dev.recordferry.follow.position.FollowerPosition;
import dev.recordferry.follow.position.PositionFile;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.position.SharedPosition;
import dev.recordferry.follow.source.CollectionAddress;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a follower stands, as its files or the cluster's database tell it.
 *
 * @param position the server's time up to which all changes are delivered; null before the first start
 * @param exporting whether its initial export is unfinished
 * @param error why it last stopped, unless it has started since
 */
public record FollowerStatus(
        String name,
        @Nullable Instant position,
        @Nullable Long lagSeconds,
        boolean exporting,
        @Nullable String error) {
    public static FollowerStatus of(FollowerSettings settings, @Nullable SharedPosition shared) {
        try {
            CollectionAddress address =
                    CollectionAddress.of(MongoUrl.withCredentials(settings.database()), null, settings.collection());
            PositionStore store =
                    shared != null ? shared.readOnly() : new PositionFile(settings.oplogFile(), address.namespace());
            Optional<FollowerPosition> saved = store.read();
            Optional<Instant> time = saved.map(FollowerPosition::time);
            return new FollowerStatus(
                    settings.name(),
                    time.orElse(null),
                    time.map(FollowerState::age).map(Duration::toSeconds).orElse(null),
                    settings.initialExport()
                            && saved.filter(found -> !found.exported()).isPresent(),
                    store.notedError());
        } catch (FerryException e) {
            return new FollowerStatus(settings.name(), null, null, false, e.getMessage());
        }
    }

    public boolean healthy() {
        return error == null;
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add("Follower " + name + ": "
                + (position == null
                        ? "no position."
                        : "at " + Wording.time(position) + ", " + Wording.duration(FollowerState.age(position))
                                + " ago."));
        if (exporting) {
            lines.add("  Its initial export is not finished.");
        }
        if (error != null) {
            lines.add("  Stopped. " + error.replace("\n", "\n  "));
        }
        return lines;
    }
}
