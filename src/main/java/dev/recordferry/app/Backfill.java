package dev.recordferry.app;

import dev.recordferry.api.RowProcessor;
import dev.recordferry.app.camel.Routes;
import dev.recordferry.backfill.BackfillOptions;
import dev.recordferry.backfill.BackfillResult;
import dev.recordferry.backfill.BackfillRun;
import dev.recordferry.config.BackfillTask;
import dev.recordferry.config.file.TaskFile;
import dev.recordferry.database.Engine;
import dev.recordferry.database.jdbc.DriverDataSource;
import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.model.runtime.Report;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A backfill for a Java caller, such as a migration. It runs through the built-in route and logs through SLF4J. Each
 * method is the task file's key of the same name.
 *
 * <pre>{@code
 * Backfill.named("full-name")
 *         .select("SELECT id FROM person WHERE full_name IS NULL")
 *         .execute("UPDATE person SET full_name = first || ' ' || last WHERE id = :id")
 *         .key("id")
 *         .run(dataSource);
 * }</pre>
 */
public final class Backfill {
    private static final Logger LOG = LoggerFactory.getLogger(Backfill.class);

    private final String name;
    private String select = "";
    private List<String> execute = List.of();
    private @Nullable String processorName;
    private @Nullable RowProcessor processor;
    private List<String> key = List.of();
    private int batchSize = BackfillTask.BATCH_SIZE;
    private int cursorThreshold = BackfillTask.CURSOR_THRESHOLD;
    private int maxRowsPerSecond;
    private @Nullable String pauseWhile;
    private int retries = BackfillTask.RETRIES;
    private boolean dryRun;
    private boolean allowNonTransactional;
    private BackfillOptions.Start start = BackfillOptions.Start.USUAL;

    private Backfill(String name) {
        this.name = name;
    }

    /** A task whose state is stored under this name. */
    public static Backfill named(String name) {
        return new Backfill(name);
    }

    /** The task in a file, whose {@code database} is not used. */
    public static Backfill load(Path file) {
        BackfillTask task = TaskFile.load(file);
        Backfill backfill = named(task.name())
                .select(task.select())
                .batchSize(task.batchSize())
                .cursorThreshold(task.cursorThreshold())
                .maxRowsPerSecond(task.maxRowsPerSecond())
                .retries(task.retries());
        backfill.execute = task.execute();
        backfill.processorName = task.processor();
        backfill.key = task.key();
        backfill.pauseWhile = task.pauseWhile();
        return backfill;
    }

    public Backfill select(String query) {
        select = query;
        return this;
    }

    public Backfill execute(String... statements) {
        execute = List.of(statements);
        return this;
    }

    public Backfill processor(RowProcessor forEachRow) {
        processor = forEachRow;
        // The name of a lambda's class differs from run to run, and would look like a changed task.
        processorName = RowProcessor.class.getName();
        return this;
    }

    public Backfill key(String... columns) {
        key = List.of(columns);
        return this;
    }

    public Backfill batchSize(int rows) {
        batchSize = rows;
        return this;
    }

    public Backfill cursorThreshold(int rows) {
        cursorThreshold = rows;
        return this;
    }

    public Backfill maxRowsPerSecond(int rows) {
        maxRowsPerSecond = rows;
        return this;
    }

    public Backfill pauseWhile(String query) {
        pauseWhile = query;
        return this;
    }

    public Backfill retries(int times) {
        retries = times;
        return this;
    }

    /** Like {@code --dry-run}. */
    public Backfill dryRun() {
        dryRun = true;
        return this;
    }

    /** Like {@code --restart}. */
    public Backfill restart() {
        start = BackfillOptions.Start.RESTART;
        return this;
    }

    /** Like {@code --resume}. */
    public Backfill resume() {
        start = BackfillOptions.Start.RESUME;
        return this;
    }

    /** Like the database setting of this name. */
    public Backfill allowNonTransactional() {
        allowNonTransactional = true;
        return this;
    }

    /**
     * Runs it to its end on this thread; an interrupt stops it after the current batch. It borrows two connections,
     * commits on them, and hands them back with the settings that they had.
     *
     * @throws dev.recordferry.model.FerryException if it fails or is stopped; what was committed stays
     */
    public BackfillResult run(DataSource source) {
        BackfillTask task = new BackfillTask(
                name,
                select,
                execute,
                processorName,
                key,
                batchSize,
                cursorThreshold,
                maxRowsPerSecond,
                pauseWhile,
                retries);
        Report log = text -> text.lines().forEach(line -> LOG.info("Backfill {}: {}", name, line));
        BackfillRun run = new BackfillRun(task, processor, "the database", allowNonTransactional, log);
        String id = "backfill-" + name;
        try (Routes routes = Routes.builtIn()) {
            routes.start("backfill", name, id, () -> run.beans(id));
            BackfillResult result = run.run(
                    watched(source), new BackfillOptions(dryRun, start, false), onError -> routes.send(id, onError));
            log.line(result.summary());
            return result;
        }
    }

    /** Puts the caller's connections under a {@link Watchdog}, as our own are. */
    private static DataSource watched(DataSource source) {
        Watchdog watchdog = new Watchdog("the database");
        return new DriverDataSource(unused -> {
            Connection connection = source.getConnection();
            Engine engine = Engine.of(connection).orElse(null);
            return engine == null ? connection : engine.watch(watchdog, connection, source);
        });
    }
}
