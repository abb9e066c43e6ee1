package dev.recordferry.follow;

import dev.recordferry.config.FollowerSettings;
import dev.recordferry.follow.position.PositionFile;
import dev.recordferry.follow.position.PositionStore;
import dev.recordferry.follow.position.SharedPosition;
import dev.recordferry.follow.source.CollectionAddress;
import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A follower's progress, as stored in its files or in the cluster's database.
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
        @Nullable Problem error) {
    public static FollowerStatus of(FollowerSettings settings, @Nullable SharedPosition shared) {
        try {

            PositionStore store = shared != null
                    ? shared.readOnly()
                    : new PositionFile(
                            settings.oplogFile(), CollectionAddress.of(settings).namespace());
            Optional<FollowerPosition> saved = store.read();
            Optional<Instant> time = saved.map(FollowerPosition::time);
            return new FollowerStatus(
                    settings.name(),
                    time.orElse(null),
                    time.map(FollowerState::age).map(Duration::toSeconds).orElse(null),
                    settings.initialExport()
                            && saved.filter(found -> !found.exported()).isPresent(),
                    Optional.ofNullable(store.readError()).map(Problem::decode).orElse(null));
        } catch (FerryException e) {
            return new FollowerStatus(settings.name(), null, null, false, e.problem());
        }
    }

    public List<String> lines() {
        String progress = position == null
                ? "no position."
                : "at " + Wording.time(position) + ", " + Wording.duration(FollowerState.age(position)) + " ago.";
        List<String> lines = new ArrayList<>(List.of("Follower " + name + ": " + progress));
        if (exporting) {
            lines.add("  Its initial export is not finished.");
        }
        return lines;
    }
}
