package dev.recordferry.config;

import java.util.Map;
import java.util.Optional;

/**
 * The keys below {@code recordferry.cluster}.
 *
 * @param database where the nodes share their schedules
 */
public record ClusterSettings(DatabaseSettings database) {
    static Optional<ClusterSettings> read(Section section, Map<String, Optional<DatabaseSettings>> databases) {
        return PipelineSection.reference(section, "database", databases).map(ClusterSettings::new);
    }
}
