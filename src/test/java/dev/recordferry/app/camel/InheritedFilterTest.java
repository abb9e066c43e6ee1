package dev.recordferry.app.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InheritedFilterTest {
    @ParameterizedTest
    @ValueSource(strings = {"export-filter.yaml", "import-filter.yaml"})
    void aFilterCoversTheTablesThatInheritFromItsOwn(String route, @TempDir Path folder) {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("""
                    CREATE TABLE person (id int PRIMARY KEY);
                    CREATE TABLE employee (PRIMARY KEY (id)) INHERITS (person);
                    CREATE TABLE manager (PRIMARY KEY (id)) INHERITS (employee);
                    INSERT INTO person VALUES (1); INSERT INTO employee VALUES (2); INSERT INTO manager VALUES (3)""");
            sync.editRoute(
                    route, "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}", """
                    - split: {simple: "${body.rowsOf('employee')}", steps: [script: {simple: "${body.drop()}"}]}""");

            sync.ferry();

            assertThat(sync.target.rows("SELECT id FROM person")).containsExactly("1");
        }
    }
}
