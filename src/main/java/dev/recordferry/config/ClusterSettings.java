package dev.recordferry.config;

import dev.recordferry.config.file.PipelineSection;
import dev.recordferry.config.syntax.Section;
import java.util.Map;
import java.util.Optional;

/**
 * The keys below {@code recordferry.cluster}.
 *
 * @param database where the nodes share their schedules; always PostgreSQL
 */
public record ClusterSettings(DatabaseSettings database) {
    public static Optional<ClusterSettings> read(Section section, Map<String, Optional<DatabaseSettings>> databases) {
        Optional<DatabaseSettings> database = PipelineSection.reference(section, "database", databases);
        if (database.isPresent() && !database.get().url().value().startsWith("jdbc:postgresql:")) {
            section.mistake(
                    "database",
                    "A cluster shares its schedules through PostgreSQL only. Name a PostgreSQL database here;"
                            + " the pipelines may use any engine.");
            return Optional.empty();
        }
        return database.map(ClusterSettings::new);
    }
}
