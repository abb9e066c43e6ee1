package dev.recordferry.cli;

import dev.recordferry.app.camel.CamelStart;
import dev.recordferry.database.Engine;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.stream.Runs;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * A short command spends most of its time loading classes. So other threads load the libraries that it will need, while
 * the main one reads the arguments and settings. A wrong guess costs only time.
 */
final class StartUp {
    private static final Set<String> WITH_ROUTES = Set.of("sync", "export", "import", "check", "run", "follow", "demo");
    private static final Set<String> LONG_RUNNING = Set.of("run", "follow");
    private static final Set<String> WITHOUT_DATA =
            Set.of("init", "key", "completion", "-h", "--help", "-V", "--version");

    private StartUp() {}

    static void begin(List<String> arguments) {
        // No option has such a type, and picocli would load each of them to register its converter.
        System.getProperties().putIfAbsent("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        if (arguments.isEmpty() || !Collections.disjoint(arguments, WITHOUT_DATA)) {
            return;
        }
        if (!Collections.disjoint(arguments, WITH_ROUTES)) {
            CamelStart.inBackground();
        }
        Parallel.inBackground(() -> {
            if (Collections.disjoint(arguments, LONG_RUNNING)) {
                JitPolicy.forShortCommand();
            }
            Runs.preload();
            Engine.all().forEach(Engine::preloadDriver);
        });
    }
}
