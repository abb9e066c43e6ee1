package dev.recordferry.app.schedule;

import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.model.runlog.RunEntry;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Each pipeline's latest scheduled run in this process, which is known even if it could not be recorded. */
public final class LastRuns {
    private final Map<String, RunEntry> last = new ConcurrentHashMap<>();
    private volatile BiConsumer<Pipeline, RunEntry> listener = (pipeline, run) -> {};

    /** Sets the only listener, which is also called for runs that had nothing to do. */
    public void onEach(BiConsumer<Pipeline, RunEntry> listener) {
        this.listener = listener;
    }

    void add(Pipeline pipeline, RunEntry run) {
        last.put(pipeline.id(), run);
        listener.accept(pipeline, run);
    }

    public Optional<RunEntry> of(Pipeline pipeline) {
        return Optional.ofNullable(last.get(pipeline.id()));
    }
}
