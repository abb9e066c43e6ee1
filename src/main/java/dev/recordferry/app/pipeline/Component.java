package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.model.runtime.Outcome;
import java.util.Map;

/** One named exporter, importer, follower or backfill. */
public sealed interface Component permits Pipeline, FollowPipeline, BackfillPipeline {
    String name();

    /** How its keys in the settings begin. */
    String settingsKey();

    boolean enabled();

    /** {@code export}, {@code import}, {@code follow} or {@code backfill}: how the ids of its route templates begin. */
    String verb();

    /** Such as {@code exporter primary}. */
    default String title() {
        return verb() + "er " + name();
    }

    /** What its routes know as <code>{{name}}</code>. */
    default String id() {
        return verb() + "er-" + name();
    }

    /** From where to where, with no secret. */
    String description();

    /** The beans that its routes call, by their names. */
    Map<String, Object> beans();

    default void startIn(Routes routes) {
        routes.start(verb(), name(), id(), this::beans);
    }

    Outcome check();

    void close();
}
