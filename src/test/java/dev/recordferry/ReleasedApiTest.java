package dev.recordferry;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The classes and members that users' programs call, and the class names that databases store, stay as released. */
class ReleasedApiTest {
    static Stream<String> members() throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/released/java-api.txt")).stream();
    }

    @ParameterizedTest
    @MethodSource("members")
    void aDocumentedMemberIsStillPublic(String line) throws ClassNotFoundException {
        String[] classAndMember = line.split(" ", 2);
        Class<?> type = Class.forName("dev.recordferry." + classAndMember[0]);

        assertThat(type).isPublic();
        assertThat(Stream.of(
                                Arrays.stream(type.getFields()).map(Field::getName),
                                Arrays.stream(type.getConstructors())
                                        .map(constructor -> "new" + parameters(constructor)),
                                Arrays.stream(type.getMethods())
                                        .map(method -> method.getName() + parameters(method) + ": "
                                                + method.getReturnType().getSimpleName()))
                        .flatMap(names -> names))
                .contains(classAndMember[1]);
    }

    @Test
    void theClassesThatDatabasesNameStillExist() throws ClassNotFoundException {
        assertThat(org.h2.api.Trigger.class)
                .isAssignableFrom(Class.forName("dev.recordferry.database.h2.HistoryTrigger"));
        assertThat(org.quartz.Job.class).isAssignableFrom(Class.forName("dev.recordferry.app.ClusterFiring"));
    }

    private static String parameters(Executable member) {
        return Arrays.stream(member.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(joining(", ", "(", ")"));
    }
}
