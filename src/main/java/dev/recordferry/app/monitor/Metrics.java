package dev.recordferry.app.monitor;

import static java.util.Objects.requireNonNull;

import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.pipeline.FollowPipeline;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.app.status.ComponentStatus;
import dev.recordferry.app.status.Verdict;
import dev.recordferry.model.runlog.RunEntry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The meters, in Prometheus's text format. Counters begin at zero, so that a first failure shows as an increase. */
final class Metrics {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4";

    private record Meters(MeterProvider<Counter> runs, Timer duration, Counter rows, AtomicLong lastSuccess) {
        void succeededAt(Instant time) {
            lastSuccess.accumulateAndGet(time.getEpochSecond(), Math::max);
        }
    }

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<String, Meters> meters = new HashMap<>();
    private final MultiGauge lag = MultiGauge.builder("recordferry.lag")
            .baseUnit("seconds")
            .description(
                    "The age of an importer's data, of a follower's position, or of an exporter's last look at the source")
            .register(registry);
    private final MultiGauge healthy = MultiGauge.builder("recordferry.healthy")
            .description("0 for what needs attention, else 1")
            .register(registry);

    private final MultiGauge held = MultiGauge.builder("recordferry.held")
            .description("1 for an importer that is held at a run; absent otherwise")
            .register(registry);

    Metrics(List<Component> components) {
        for (Component component : components) {
            if (component instanceof Pipeline && component.enabled()) {
                meters.put(component.title(), meters(tags(component)));
            } else if (component instanceof FollowPipeline follower && component.enabled()) {
                FunctionCounter.builder("recordferry.events", follower, Metrics::events)
                        .description("Events that a follower has delivered")
                        .tags(tags(component))
                        .register(registry);
            }
        }
    }

    private static double events(FollowPipeline follower) {
        return follower.state().map(state -> (double) state.events()).orElse(0.0);
    }

    private Meters meters(Tags tags) {
        MeterProvider<Counter> runs = Counter.builder("recordferry.runs")
                .description("Scheduled runs that have ended")
                .tags(tags)
                .withRegistry(registry);
        Stream.of(RunEntry.Result.values()).forEach(result -> runs.withTag("outcome", result.label()));
        AtomicLong lastSuccess = new AtomicLong();
        Gauge.builder("recordferry.last.success.timestamp", lastSuccess, AtomicLong::doubleValue)
                .baseUnit("seconds")
                .description("When a run last ended well, on any host; 0 if none has")
                .tags(tags)
                .register(registry);
        return new Meters(
                runs,
                Timer.builder("recordferry.run.duration")
                        .description("How long scheduled runs took")
                        .tags(tags)
                        .register(registry),
                Counter.builder("recordferry.rows")
                        .description("Records published, or rows changed on the target")
                        .tags(tags)
                        .register(registry),
                lastSuccess);
    }

    void record(Pipeline pipeline, RunEntry run) {
        Meters own = requireNonNull(meters.get(pipeline.title()));
        own.runs().withTag("outcome", run.result().label()).increment();
        own.duration().record(run.took());
        own.rows().increment((double) run.rows());
        if (run.result().good()) {
            own.succeededAt(run.ended());
        }
    }

    synchronized String scrape(Verdict verdict) {
        List<ComponentStatus> statuses = verdict.statuses();
        List<MultiGauge.Row<?>> lags = new ArrayList<>();
        List<MultiGauge.Row<?>> healths = new ArrayList<>();
        for (ComponentStatus status : statuses) {
            Tags tags = tags(status.component());
            status.lag().ifPresent(age -> lags.add(MultiGauge.Row.of(tags, age.toMillis() / 1000.0)));
            healths.add(MultiGauge.Row.of(tags, status.healthy() ? 1 : 0));
            Meters own = meters.get(status.component().title());
            if (own != null && status.lastSuccess() != null) {
                own.succeededAt(status.lastSuccess());
            }
        }
        lag.register(lags, true);
        healthy.register(healths, true);
        held.register(
                statuses.stream()
                        .filter(ComponentStatus::held)
                        .map(status -> MultiGauge.Row.of(tags(status.component()), 1))
                        .toList(),
                true);
        return registry.scrape();
    }

    private static Tags tags(Component component) {
        return Tags.of("kind", component.kind(), "name", component.name());
    }
}
