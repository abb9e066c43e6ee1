package dev.recordferry.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** Builds a plugin as the docs say to: with javac and jar. */
public final class Plugin {
    private Plugin() {}

    /** Compiles a folder of sources and service files into {@code plugins/} of a settings folder. */
    public static void build(Path sources, Path settingsFolder) throws IOException {
        Path classes = Files.createTempDirectory(settingsFolder, "classes");
        List<String> javac = new ArrayList<>(List.of("-proc:none", "-cp", "target/classes", "-d", classes.toString()));
        FileUtils.listFiles(sources.toFile(), new String[] {"java"}, false).forEach(file -> javac.add(file.toString()));
        run("javac", javac.toArray(String[]::new));
        Path jar = Files.createDirectories(settingsFolder.resolve("plugins")).resolve(sources.getFileName() + ".jar");
        run("jar", "cf", jar.toString(), "-C", classes.toString(), ".", "-C", sources.toString(), "META-INF");
    }

    private static void run(String tool, String... arguments) {
        StringWriter said = new StringWriter();
        int code = java.util.spi.ToolProvider.findFirst(tool)
                .orElseThrow()
                .run(new PrintWriter(said), new PrintWriter(said), arguments);
        assertThat(code).as(said.toString()).isZero();
    }
}
