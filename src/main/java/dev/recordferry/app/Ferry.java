package dev.recordferry.app;

import dev.recordferry.app.camel.FailureRoute;
import dev.recordferry.app.camel.Plugins;
import dev.recordferry.app.camel.Routes;
import dev.recordferry.app.notify.Notifier;
import dev.recordferry.app.pipeline.BackfillPipeline;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.FollowPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.app.schedule.LastRuns;
import dev.recordferry.app.schedule.ScheduledJob;
import dev.recordferry.app.status.StatusReader;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.RouteTableCheck;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Database;
import dev.recordferry.database.Engine;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.follow.FollowerState;
import dev.recordferry.importer.plan.Filters;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.Storage;
import dev.recordferry.storage.Storages;
import dev.recordferry.stream.Runs;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All exporters, importers, followers and backfills of one settings file. The constructor opens no connection. */
public final class Ferry implements AutoCloseable {
    private final Settings settings;
    private final Plugins plugins;
    private final Routes routes;
    private final FailureRoute failures;
    private final LastRuns lastRuns = new LastRuns();
    private final List<ExportPipeline> exporters = new ArrayList<>();
    private final List<ImportPipeline> importers = new ArrayList<>();
    private final List<FollowPipeline> followers = new ArrayList<>();
    private final Map<String, BackfillPipeline> backfills = new ConcurrentHashMap<>();
    private final Function<String, Report> reports;

    /** @param reports gives each pipeline, by its title, the place to report to */
    public Ferry(Settings settings, Function<String, Report> reports) {
        this.settings = settings;
        this.reports = reports;
        this.plugins = new Plugins(settings.folder());
        this.routes = new Routes(settings);
        this.failures = new FailureRoute(settings, routes);
        new TreeMap<>(settings.exporters())
                .forEach((name, it) -> exporters.add(new ExportPipeline(context(it), routes)));
        new TreeMap<>(settings.importers())
                .forEach((name, it) -> importers.add(new ImportPipeline(context(it), routes)));
        new TreeMap<>(settings.followers())
                .forEach((name, follower) -> followers.add(new FollowPipeline(
                        follower, settings.cluster(), routes, failures, reports.apply("follower " + name))));
    }

    private ExportContext context(ExporterSettings exporter) {
        PipelineSettings common = exporter.pipeline();
        return new ExportContext(
                exporter,
                open(common),
                Runs.of(common),
                () -> routes.exportDigest(plugins),
                RouteTableCheck.ofExporter(),
                reports.apply("exporter " + common.name()));
    }

    private ImportContext context(ImporterSettings importer) {
        PipelineSettings common = importer.pipeline();
        return new ImportContext(
                importer,
                open(common),
                Runs.of(common),
                Filters.find(common.name()),
                RouteTableCheck.ofImporter(common, settings),
                reports.apply("importer " + common.name()),
                sourcesOf(common));
    }

    /** The databases of the exporters in these settings that write where this importer reads. It connects to none. */
    private List<Database> sourcesOf(PipelineSettings importer) {
        return settings.exporters().values().stream()
                .map(ExporterSettings::pipeline)
                .filter(exporter -> exporter.pathPrefix().equals(importer.pathPrefix())
                        && location(exporter).equals(location(importer)))
                .map(Ferry::open)
                .toList();
    }

    private static Database open(PipelineSettings pipeline) {
        return Engine.of(pipeline.database()).open(pipeline.database());
    }

    private static String location(PipelineSettings pipeline) {
        try (Storage storage = Storages.open(pipeline.storage(), pipeline.pathPrefix())) {
            return storage.locate("");
        }
    }

    /** The exporter of this name, or all enabled ones if the name is null. */
    public List<ExportPipeline> exporters(@Nullable String name) {
        return select(exporters, name, "exporter");
    }

    public List<ImportPipeline> importers(@Nullable String name) {
        return select(importers, name, "importer");
    }

    public List<FollowPipeline> followers(@Nullable String name) {
        return select(followers, name, "follower");
    }

    /** The backfill whose file has this name. */
    public BackfillPipeline backfill(String name) {
        // A setting for a misspelt task would leave the one that was meant unthrottled.
        settings.backfills().byTask().keySet().forEach(settings.backfills()::file);
        settings.backfills().file(name);
        return backfills().stream()
                .filter(backfill -> backfill.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow();
    }

    public List<BackfillPipeline> backfills() {
        return settings.backfills().names().stream()
                .map(name -> backfills.computeIfAbsent(
                        name,
                        unused -> new BackfillPipeline(settings, name, routes, reports.apply("backfill " + name))))
                .toList();
    }

    /** Exporters first, then importers, followers and backfills. */
    public List<Component> components(@Nullable String name) {
        return select(allComponents(null), name, "exporter, importer or follower");
    }

    /** Like {@link #components(String)}, but also those that are not enabled, and there may be none. */
    public List<Component> allComponents(@Nullable String name) {
        return Stream.of(allPipelines(), followers, backfills())
                .<Component>flatMap(List::stream)
                .filter(component -> name == null || component.name().equals(name))
                .toList();
    }

    public StatusReader statusReader(Clock clock) {
        return new StatusReader(exporters.stream().filter(Component::enabled).toList(), lastRuns, clock);
    }

    public LastRuns lastRuns() {
        return lastRuns;
    }

    public FailureRoute failures() {
        return failures;
    }

    /** The enabled components of one kind. The list may be empty. */
    public <T extends Component> List<T> components(@Nullable String name, Class<T> kind) {
        if (name == null && settings.http().isPresent() && allComponents(null).isEmpty()) {
            return List.of();
        }
        return components(name).stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    /** Starts the schedules of the pipelines that have a cron and belong on this host. */
    public Schedules schedule(@Nullable String name) {
        failures.load();
        Schedules schedules =
                Schedules.start(components(name, Pipeline.class), settings.cluster(), routes, reports, this::job);
        if (settings.http().isEmpty()
                && components(name).stream()
                        .allMatch(component -> component instanceof BackfillPipeline
                                || (component instanceof Pipeline pipeline
                                        && pipeline.settings().cron().isEmpty()))) {
            throw new SettingsException(
                    "Nothing that is enabled has a cron, so there is nothing to run",
                    "Set one, or use `export` and `import`.");
        }
        return schedules;
    }

    private ScheduledJob job(Pipeline pipeline, Report report) {
        return new ScheduledJob(
                pipeline,
                report,
                lastRuns,
                failed -> failures.send(pipeline.title(), failed, report),
                () -> beginRun(pipeline, report));
    }

    /** To be called before an export or import, so that its failure or recovery reaches {@code notify.url}. */
    Notifier.Run beginRun(Pipeline pipeline, Report report) {
        return failures.notifier().begin(pipeline.title(), pipeline::runLog, report);
    }

    /** Stops the followers, which save their positions. Returns false if one has failed. */
    public boolean stopFollowers() {
        followers.forEach(FollowPipeline::stop);
        followers.forEach(FollowPipeline::close);
        return followers.stream()
                .flatMap(follower -> follower.state().stream())
                .noneMatch(state -> state.phase() == FollowerState.Phase.FAILED);
    }

    /** Aborts the runs in progress. */
    public void interrupt() {
        Problem stopped = Problem.of("The process was told to stop");
        allPipelines().forEach(pipeline -> pipeline.fail(new FerryException(stopped)));
        backfills.values().forEach(BackfillPipeline::close);
    }

    @Override
    public void close() {
        stopFollowers();
        failures.close();
        routes.close();
        allPipelines().forEach(Pipeline::close);
        plugins.close();
    }

    private List<Pipeline> allPipelines() {
        return Stream.<Pipeline>concat(exporters.stream(), importers.stream()).toList();
    }

    private static <T extends Component> List<T> select(List<T> all, @Nullable String name, String kind) {
        List<T> named = all.stream()
                .filter(pipeline -> name == null || pipeline.name().equals(name))
                .toList();
        List<T> enabled = named.stream().filter(Component::enabled).toList();
        if (named.isEmpty()) {
            List<String> titles = all.stream().map(Component::title).toList();
            throw new SettingsException(
                    "The settings have no " + kind + (name == null ? "" : " named " + name),
                    all.isEmpty()
                            ? "docs/settings.md shows how to add one."
                            : "They have " + Wording.list(titles) + ".");
        }
        if (enabled.isEmpty() && name != null) {
            throw new SettingsException(
                    "The " + named.get(0).title() + " is not enabled",
                    "To run it anyway, add --set " + named.get(0).settingsKey() + ".enabled=true.");
        }
        return enabled;
    }
}
