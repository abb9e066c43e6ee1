package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.model.runtime.Outcome;
import java.util.Map;

/** One named exporter, importer, follower or backfill. */
public sealed interface Component permits Pipeline, FollowPipeline, BackfillPipeline {
    String name();

    /** The prefix of its keys in the settings. */
    String settingsKey();

    boolean enabled();

    /** {@code export}, {@code import}, {@code follow} or {@code backfill}: the prefix of its route templates' ids. */
    String verb();

    /** Such as {@code exporter primary}. */
    default String title() {
        return verb() + "er " + name();
    }

    /** The value of <code>{{name}}</code> in its routes. */
    default String id() {
        return verb() + "er-" + name();
    }

    /** Its source and destination, with no secret. A cluster stores a digest of this text. */
    String description();

    /** The beans that its routes call, by their names. */
    Map<String, Object> beans();

    default void startIn(Routes routes) {
        routes.start(verb(), name(), id(), this::beans);
    }

    Outcome check();
}
