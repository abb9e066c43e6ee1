package dev.recordferry.model.runtime;

import java.io.IOException;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Keeps HotSpot's optimising compiler, C2, away from code that will not run for long enough to repay it. In a short
 * command, C2 would take a quarter of the processor time. C1 still compiles such code, and C2 still inlines it elsewhere.
 * Nothing but speed depends on this class, and it does nothing until {@link #forShortCommand} has succeeded.
 */
public final class JitPolicy {
    /** Start-up, and what runs only once for each batch or system call, in the format of {@code jcmd Compiler.directives_add}. */
    private static final String NOT_START_UP = """
            [{match: ["java/lang/Class*.*", "java/lang/invoke/*.*", "java/lang/reflect/*.*", "java/net/URL*.*",
                      "java/nio/channels/*.*", "java/util/concurrent/ConcurrentHashMap*.*", "java/util/jar/*.*",
                      "java/util/zip/*.*", "jdk/internal/loader/*.*", "jdk/internal/org/*.*", "sun/invoke/*.*",
                      "sun/nio/ch/*.*", "sun/util/*.*", "org/apache/camel/*.*", "org/snakeyaml/*.*", "picocli/*.*",
                      "java/net/Socket*.*", "java/nio/file/*.*", "sun/nio/fs/*.*", "org/postgresql/core/Parser.*",
                      "dev/recordferry/app/*.*", "dev/recordferry/database/watchdog/*.*"],
              c2: {Exclude: true}}]""";

    /** Only the loops over the state and over the bytes of values, which can be long even if the rows are few. */
    private static final String ONLY_INNER_LOOPS = """
            [{match: ["dev/recordferry/capture/DeltaSplitter.*", "dev/recordferry/capture/ExtentFinder.*",
                      "dev/recordferry/capture/KeyShards.*",
                      "dev/recordferry/storage/scratch/MappedFile.*", "dev/recordferry/masking/*.*",
                      "dev/recordferry/model/Lines.*", "dev/recordferry/stream/codec/*.*", "com/dynatrace/hash4j/*.*",
                      "com/sun/crypto/*.*", "sun/security/provider/*.*"],
              c2: {Exclude: false}},
             {match: "*.*", c2: {Exclude: true}}]""";

    /** With these options, code that is refused to C2 would stay interpreted. */
    private static final Pattern WITHOUT_C1 = Pattern.compile("-XX:(-TieredCompilation|CompilationMode=high-only)");

    private static final long FEW_ROWS = 400_000;

    private static boolean inForce;
    private static boolean forFewRows;
    private static long expectedRows;

    private JitPolicy() {}

    /** Returns whether the JVM took it. One that does not is only slower. */
    public static synchronized boolean forShortCommand() {
        inForce = replaceDirectives(NOT_START_UP);
        return inForce;
    }

    /** Holds C2 back further, until {@link #expect} has been told of many rows. Returns whether the JVM took it. */
    public static synchronized boolean assumeFewRows() {
        forFewRows = inForce && replaceDirectives(ONLY_INNER_LOOPS);
        return forFewRows;
    }

    /**
     * Call it before the rows are handled, since a method that was once refused to C2 is never offered again.
     *
     * @param rows {@code Long.MAX_VALUE} if there is no telling
     */
    public static synchronized void expect(long rows) {
        expectedRows += Math.min(rows, FEW_ROWS);
        if (forFewRows && expectedRows >= FEW_ROWS) {
            forFewRows = false;
            forShortCommand();
        }
    }

    private static boolean replaceDirectives(String directives) {
        try {
            if (WITHOUT_C1.matcher(jcmd("VM.flags")).find()) {
                return false;
            }
            jcmd("Compiler.directives_clear");
            Path file = Files.createTempFile("recordferry-jit", ".json");
            try {
                Files.writeString(file, directives);
                return jcmd("Compiler.directives_add \"" + file + "\"").contains("compiler directives added");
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
