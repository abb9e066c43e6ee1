package dev.recordferry.app;

import dev.recordferry.config.PipelineSettings;
import dev.recordferry.model.Outcome;
import java.util.Map;

/** One named exporter or importer. */
public sealed interface Pipeline permits ExportPipeline, ImportPipeline {
    PipelineSettings settings();

    /** {@code export} or {@code import}: how the ids of its route templates begin. */
    String verb();

    /** Such as {@code exporter primary}. */
    default String title() {
        return verb() + "er " + settings().name();
    }

    /** What its routes know as <code>{{name}}</code>. */
    default String id() {
        return verb() + "er-" + settings().name();
    }

    /** From where to where, with no secret. */
    String way();

    /** The beans that its routes call, by their names. */
    Map<String, Object> beans();

    /** Does what its schedule asks for. */
    Outcome runScheduled();

    Outcome check();

    /** Ends the run that is under way, if one is, leaving nothing half done. */
    void fail(Throwable failure);

    void close();
}
