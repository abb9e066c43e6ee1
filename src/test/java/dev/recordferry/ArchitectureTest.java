package dev.recordferry;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.FerryException;
import dev.recordferry.testing.Sync;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
    /** From the top down. A package uses only itself and those in lower layers. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("cli"),
            List.of("app"),
            List.of("exporter", "importer", "follow", "history", "backfill"),
            List.of("capture", "masking", "stream", "config.file"),
            List.of("database"),
            List.of("storage"),
            List.of("config", "api"),
            List.of("model"));

    private static final List<String> ENGINES = List.of("postgres", "mysql", "h2", "mongodb");

    /** A string that is an engine's id, product name or URL scheme. Messages may mention engines. */
    private static final Pattern ENGINE_NAME =
            Pattern.compile("(?i)\"(jdbc:)?(postgres(ql)?|mysql|mariadb|h2|mongodb(\\+srv)?)(:|://)?\"");

    private static final int MAX_CLASSES_PER_PACKAGE = 22;

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.recordferry");

    @Test
    void eachPackageUsesOnlyLowerLayers() {
        for (JavaClass user : CLASSES) {
            String own = component(user);
            assertThat(user.getDirectDependenciesFromSelf())
                    .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("dev.recordferry."))
                    .filteredOn(use -> !component(use.getTargetClass()).equals(own))
                    .allMatch(use -> layer(component(use.getTargetClass())) > layer(own), "in a lower layer");
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.recordferry.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void eachPackageIsSmallAndSaysWhatItDoes() {
        sources().collect(groupingBy(Path::getParent)).forEach((folder, files) -> {
            assertThat(files)
                    .filteredOn(file -> !file.endsWith("package-info.java"))
                    .hasSizeLessThanOrEqualTo(MAX_CLASSES_PER_PACKAGE);
            assertThat(folder.resolve("package-info.java"))
                    .content()
                    .startsWith("/**")
                    .contains("@NullMarked")
                    .doesNotContain("TODO");
        });
    }

    @ParameterizedTest
    @FieldSource("ENGINES")
    void onlyTheRegistryReachesAnEngine(String engine) {
        String own = "dev.recordferry.database." + engine + "..";
        noClasses()
                .that()
                .resideOutsideOfPackage(own)
                .should()
                .dependOnClassesThat(resideInAPackage(own))
                .check(CLASSES);
    }

    /** A cluster keeps its schedules in PostgreSQL, whichever engines its pipelines use. */
    @Test
    void driversAndEngineNamesStayInTheEnginesPackages() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        Stream.concat(ENGINES.stream().map(engine -> "database." + engine), Stream.of("app.cluster"))
                                .map(name -> "dev.recordferry." + name + "..")
                                .toArray(String[]::new))
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.postgresql..", "org.h2..", "org.mariadb.."))
                .check(CLASSES);
        assertThat(sources())
                .filteredOn(file -> ENGINES.stream()
                        .noneMatch(engine -> file.startsWith("src/main/java/dev/recordferry/database/" + engine)))
                .filteredOn(file -> ENGINE_NAME.matcher(Sync.text(file)).find())
                .isEmpty();
    }

    /** {@code formatted} writes a {@code %d} in the digits of the machine's locale, which SQL may not know. */
    @Test
    void numbersInSqlDoNotDependOnTheLocale() {
        Pattern localNumber = Pattern.compile("(?<!%)%(\\d+\\$)?d");
        assertThat(sources())
                .filteredOn(file -> file.startsWith("src/main/java/dev/recordferry/database"))
                .filteredOn(file -> localNumber.matcher(Sync.text(file)).find())
                .isEmpty();
    }

    /** A message in one piece has no summary that the status page could show. */
    @Test
    void errorsAreBuiltFromParts() {
        noClasses()
                .that()
                .doNotHaveSimpleName("Undeliverable")
                .and()
                .doNotBelongToAnyOf(FerryException.class, SettingsException.class)
                .should()
                .callConstructor(FerryException.class, String.class)
                .orShould()
                .callConstructor(FerryException.class, String.class, Throwable.class)
                .orShould()
                .callConstructor(SettingsException.class, String.class)
                .check(CLASSES);
    }

    /** The longest name in {@link #LAYERS} that is the class's package or lies above it. */
    private static String component(JavaClass type) {
        return LAYERS.stream()
                .flatMap(List::stream)
                .filter(name -> (type.getPackageName() + ".").startsWith("dev.recordferry." + name + "."))
                .max(comparingInt(String::length))
                .orElseThrow(() -> new AssertionError(type.getName() + " is in no layer"));
    }

    private static int layer(String component) {
        return IntStream.range(0, LAYERS.size())
                .filter(layer -> LAYERS.get(layer).contains(component))
                .findFirst()
                .orElseThrow();
    }

    private static Stream<Path> sources() {
        return FileUtils.listFiles(new File("src/main/java"), new String[] {"java"}, true).stream()
                .map(File::toPath);
    }
}
