package dev.recordferry.importer;

import dev.recordferry.testing.SyncTest;
import java.util.Collections;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A route that skips or repeats one of RecordFerry's own steps fails with that step's name. */
class EditedStepsTest extends SyncTest {
    @ParameterizedTest
    @CsvSource({
        "export, openSnapshot, 0, the step openSnapshot did not run",
        "export, openSnapshot, 2, The step openSnapshot ran twice",
        "export, publishManifest, 0, without its step publishManifest",
        "import, lockLedger, 0, the step lockLedger did not run",
        "import, lockLedger, 2, The step lockLedger ran twice",
        "import, prepareTables, 0, the step prepareTables did not run",
        "import, prepareTables, 2, The step prepareTables ran twice",
        "import, write, 0, the step write did not run",
        "import, write, 2, The step write ran twice",
        "import, commitWithLedger, 0, without its step commitWithLedger"
    })
    void failsAndChangesNothing(String command, String method, int times, String message) {
        source.run("CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1)");
        if (command.equals("import")) {
            sync.export();
        }
        String step = "- bean: {ref: \"{{name}}\", method: " + method + "}";
        sync.editRoute(command + ".yaml", step, String.join("\n          ", Collections.nCopies(times, step)));

        sync.refuses(command, message, "Check your edits in routes/");
    }
}
