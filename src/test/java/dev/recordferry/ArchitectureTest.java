package dev.recordferry;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** From the top down. A package uses only those on lower lines. */
    private static final List<List<String>> LINES = List.of(
            List.of("cli"),
            List.of("app"),
            List.of("exporter", "importer", "follow", "history", "backfill"),
            List.of("capture", "masking", "stream"),
            List.of("database", "storage"),
            List.of("config", "api"),
            List.of("model"));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.recordferry");

    private static String[] packages(Stream<String> names) {
        return names.map(name -> "dev.recordferry." + name + "..").toArray(String[]::new);
    }

    @Test
    void eachPackageUsesOnlyThoseBelowIt() {
        classes()
                .should()
                .resideInAnyPackage(packages(LINES.stream().flatMap(List::stream)))
                .check(CLASSES);
        for (int line = 1; line < LINES.size(); line++) {
            for (String name : LINES.get(line)) {
                noClasses()
                        .that()
                        .resideInAnyPackage(packages(Stream.of(name)))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(packages(LINES.subList(0, line + 1).stream()
                                .flatMap(List::stream)
                                .filter(other -> !other.equals(name))))
                        .check(CLASSES);
            }
        }
    }

    @Test
    void whatIsParticularToAnEngineStaysInItsPackage() {
        slices().matching("dev.recordferry.database.(*)..")
                .should()
                .notDependOnEachOther()
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackages("..database.*..", "..app..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..database.*..", "org.postgresql..", "org.h2..")
                .check(CLASSES);
    }
}
