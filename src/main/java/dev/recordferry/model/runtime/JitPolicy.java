package dev.recordferry.model.runtime;

import java.io.IOException;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps HotSpot's optimising compiler, C2, away from code that is hot only while a command starts: class loading, the
 * linking of lambdas and the like. Optimising that costs more processor time than it saves. C1 still compiles it, and C2
 * still inlines it into the code that handles rows.
 */
public final class JitPolicy {
    /** In the format of {@code jcmd Compiler.directives_add}. */
    private static final String DIRECTIVES = """
            [{match: ["java/lang/Class*.*", "java/lang/invoke/*.*", "java/lang/reflect/*.*", "java/net/URL*.*",
                      "java/nio/channels/*.*", "java/util/concurrent/ConcurrentHashMap*.*", "java/util/jar/*.*",
                      "java/util/zip/*.*", "jdk/internal/loader/*.*", "jdk/internal/org/*.*", "sun/invoke/*.*",
                      "sun/nio/ch/*.*", "sun/util/*.*", "org/apache/camel/*.*", "org/snakeyaml/*.*", "picocli/*.*"],
              c2: {Exclude: true}}]""";

    private JitPolicy() {}

    /** Returns whether the JVM took it. One that does not is only slower. */
    public static boolean forShortCommand() {
        try {
            Path file = Files.createTempFile("recordferry-jit", ".json");
            try {
                Files.writeString(file, DIRECTIVES);
                return jcmd("Compiler.directives_add \"" + file + "\"").contains("1 compiler directives added");
            } finally {
                Files.delete(file);
            }
        } catch (IOException | ReflectiveOperationException | InaccessibleObjectException | LinkageError refused) {
            return false;
        }
    }

    /**
     * The public way is the platform's MBean server, which takes 0.2 s to start. So the jar's manifest opens the package
     * of this one bean.
     */
    private static String jcmd(String command) throws ReflectiveOperationException {
        // That loads the native library.
        Class.forName("com.sun.management.internal.PlatformMBeanProviderImpl");
        Class<?> type = Class.forName("com.sun.management.internal.DiagnosticCommandImpl");
        Method bean = type.getDeclaredMethod("getDiagnosticCommandMBean");
        Method execute = type.getDeclaredMethod("executeDiagnosticCommand", String.class);
        bean.setAccessible(true);
        execute.setAccessible(true);
        return String.valueOf(execute.invoke(bean.invoke(null), command));
    }
}
