package dev.recordferry.app.pipeline;

import dev.recordferry.app.camel.Routes;
import dev.recordferry.model.runtime.Outcome;
import java.util.Map;

/** One named exporter, importer, follower or backfill. */
public abstract sealed class Component permits Pipeline, FollowPipeline, BackfillPipeline {
    final Routes routes;
    private final String kind;
    private final String verb;
    private final String name;
    private final boolean enabled;

    /** @param verb the prefix of its route templates' ids, such as {@code export} for the kind {@code exporter} */
    Component(String kind, String verb, String name, boolean enabled, Routes routes) {
        this.kind = kind;
        this.verb = verb;
        this.name = name;
        this.enabled = enabled;
        this.routes = routes;
    }

    /** Such as {@code exporter}. */
    public String kind() {
        return kind;
    }

    public String name() {
        return name;
    }

    /** The prefix of its keys in the settings. */
    public String settingsKey() {
        return "recordferry." + kind + "s." + name;
    }

    public boolean enabled() {
        return enabled;
    }

    /** Such as {@code exporter primary}. */
    public String title() {
        return kind + " " + name;
    }

    /** The value of <code>{{name}}</code> in its routes. */
    public String id() {
        return kind + "-" + name;
    }

    /** Its source and destination, with no secret. A cluster stores a digest of this text. */
    public abstract String description();

    /** The beans that its routes call, by their names. */
    abstract Map<String, Object> beans();

    public void startIn(Routes routes) {
        routes.start(verb, name, id(), this::beans);
    }

    public abstract Outcome check();
}
