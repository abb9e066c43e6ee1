package dev.recordferry.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A plugin's route step that throws an {@link Error}, as one does whose library is missing. */
public final class FailingStep {
    public static final String ERROR = "NoClassDefFoundError: com/acme/Missing";

    private FailingStep() {}

    /** Puts it into a copy of a built-in route, before the step that calls this method. */
    public static void install(Path settingsFolder, String route, String method) throws IOException {
        Path sources = settingsFolder.resolve("failing");
        Files.createDirectories(sources.resolve("META-INF"));
        Files.writeString(
                sources.resolve("Failing.java"),
                "public class Failing { public void run() { throw new NoClassDefFoundError(\"com/acme/Missing\"); } }");
        Plugin.build(sources, settingsFolder);
        Files.writeString(
                Files.createDirectories(settingsFolder.resolve("routes")).resolve(route),
                Files.readString(Path.of("routes", route))
                        .replaceFirst(
                                "(?m)^( +)- bean: .*method: " + method + "}",
                                "$1- bean: {beanType: Failing, method: run}\n$0"));
    }
}
