package dev.recordferry.app.monitor;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.app.status.Finding;
import dev.recordferry.app.status.State;
import dev.recordferry.app.status.StatusReader;
import dev.recordferry.app.status.Verdict;
import dev.recordferry.model.Problem;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the components' statuses for a request: all at once, and within a time limit. */
final class StatusCollector {
    private static final Duration FRESH = Duration.ofSeconds(2);

    /** Below the ten seconds that Prometheus waits by default. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private static final Problem NO_ANSWER = Problem.of(
                    "Its database or bucket has not answered within " + PATIENCE.toSeconds() + " seconds")
            .remedy("Check that both are up, and that this host can reach them. `check` tries each.");

    private final Ferry ferry;
    private final StatusReader reader;
    private final @Nullable String name;
    private final Map<String, CachedProbe<ComponentStatus>> probes = new ConcurrentHashMap<>();
    private final Map<String, ComponentStatus> lastKnown = new ConcurrentHashMap<>();

    StatusCollector(Ferry ferry, @Nullable String name) {
        this.ferry = ferry;
        this.reader = ferry.statusReader(Clock.systemUTC());
        this.name = name;
    }

    Verdict verdict() {
        List<CompletableFuture<ComponentStatus>> asked =
                ferry.allComponents(name).stream().map(this::ask).toList();
        return new Verdict(asked.stream()
                .map(CompletableFuture::join)
                .map(status -> lastKnown.merge(
                        status.component().id(), status, (earlier, later) -> later.orAsLastKnown(earlier)))
                .toList());
    }

    private CompletableFuture<ComponentStatus> ask(Component component) {
        return probes.computeIfAbsent(
                        component.id(), id -> new CachedProbe<>(() -> reader.read(component), FRESH, PATIENCE))
                .ask()
                .thenApply(answer -> answer.orElseGet(
                        () -> ComponentStatus.unanswered(component, Finding.of(State.NO_ANSWER, NO_ANSWER))));
    }
}
