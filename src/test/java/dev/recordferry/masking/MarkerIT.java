package dev.recordferry.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Plants a marker in masked columns, and looks for it in all that the built jar writes or prints. */
class MarkerIT extends MaskedSyncTest {
    private static final byte[] ZSTD = {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd};

    @BeforeEach
    void plant() {
        source.run("""
                CREATE TABLE person (email text PRIMARY KEY, note text, doc jsonb, loud text GENERATED ALWAYS AS (upper(email)) STORED);
                CREATE TABLE visit (who text REFERENCES person);
                INSERT INTO person SELECT 'canary' || n || '@corp.test', 'canary', '{"phone": "canary"}' FROM generate_series(1, 5000) n;
                INSERT INTO visit SELECT email FROM person""");
        mask("person.email=email", "person.note=text", "person.doc/phone=phone");
    }

    /** A process that dies leaves its temporary files as they were while the run was under way. */
    @Test
    void noneIsInTemporaryFilesOrTheBucket() throws IOException {
        // The first file is then full in the middle of a table.
        sync.exporter("jobs", 1).exporter("batchSize", 3000);
        for (CrashPoint point : List.of(CrashPoint.AFTER_DATA_FILE, CrashPoint.AFTER_STATE)) {
            crashAt(point);
            assertThat(temporaryFiles().contains("@example."))
                    .as("masked values are seen at %s", point)
                    .isTrue();
            assertAllClean();
        }
        assertClean(export().succeeded());
        source.run("DELETE FROM visit WHERE who LIKE 'canary1%'; DELETE FROM person WHERE email LIKE 'canary1%'");
        crashAt(CrashPoint.AFTER_STATE);
        assertAllClean();
    }

    @Test
    void noneIsInTheWordsOfAFailure() throws IOException {
        sync.exporter("tables.person.where", "email::int > 0");
        assertClean(export().failed(1, "person"));
        sync.exporter("tables.person.where", null);

        String step = "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}";
        sync.editRoute(
                "export-filter.yaml",
                step,
                "- throwException: {exceptionType: java.lang.IllegalStateException, message: \"${body.rows[0].key}\"}");
        assertClean(export("--verbose").says("IllegalStateException", "not shown"));
        sync.editRoute("export-filter.yaml", step, step);

        mask("person.note=own");
        for (String thrown : List.of("FerryException", "AssertionError")) {
            installRule("public String mask(Input in) { throw new " + thrown + "(in.value()); }");
            assertClean(export("--verbose").says(thrown, "not shown"));
        }
        assertAllClean();
    }

    @Test
    void unmaskedRunsGoEvenIfTheExportDiesBeforeItsSweep() throws IOException {
        mask("person.email", "person.note", "person.doc/phone");
        sync.exporter("maskSecret", null).export();
        mask("person.email=email", "person.note=text", "person.doc/phone=phone");
        crashAt(CrashPoint.AFTER_MANIFEST);
        assertThat(sync.files()).anyMatch(file -> Sync.text(file).contains(MARKER));

        export().succeeded().says("No changes");

        assertAllClean();
    }

    @Test
    void theDemoShowsAMaskedColumn() throws IOException {
        Jar.start(sync.folder, List.of(), List.of("demo")).await().succeeded().says("@example.");

        assertThat(readAll(sync.folder.resolve("recordferry-demo/bucket"))).doesNotContain("@shop.test");
    }

    private Result export(String... flags) {
        return sync.start(List.of(), ArrayUtils.insert(0, flags, "export")).await();
    }

    private void crashAt(CrashPoint point) {
        assertClean(sync.start(List.of("-Drecordferry.crashAt=" + point), "export")
                .await()
                .failed(CrashPoint.EXIT_CODE));
    }

    private void assertAllClean() throws IOException {
        assertClean(temporaryFiles(), "temporary files");
        assertClean(readAll(sync.folder.resolve("bucket")), "the bucket");
    }

    private String temporaryFiles() throws IOException {
        return readAll(sync.folder.resolve("tmp"));
    }

    /** Files may be compressed under any name, and cut off anywhere. */
    private static String readAll(Path folder) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (File file : FileUtils.listFiles(Files.createDirectories(folder).toFile(), null, true)) {
            byte[] bytes = Files.readAllBytes(file.toPath());
            all.write(bytes);
            if (Arrays.equals(Arrays.copyOf(bytes, ZSTD.length), ZSTD)) {
                try (InputStream in =
                        new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(bytes)).setContinuous(true)) {
                    in.transferTo(all);
                }
            }
        }
        return all.toString(UTF_8);
    }
}
