package dev.recordferry.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.BackfillTask;
import dev.recordferry.config.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskFileTest {
    private static final String TASK = """
            database: shop
            select: |
              SELECT id -- all
              FROM t
            execute:
              - UPDATE t SET a = 1 WHERE id = :id # a comment
            key: id
            """;

    @TempDir
    Path folder;

    private BackfillTask load(String file, String text, String... settings) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text);
        Map<String, String> values = new HashMap<>(Map.of("recordferry.databases.shop.url", "jdbc:h2:./shop"));
        for (String setting : settings) {
            values.put(
                    "recordferry.backfills." + StringUtils.substringBefore(setting, '='),
                    StringUtils.substringAfter(setting, '='));
        }
        return TaskFile.load(SettingsFile.of(folder, values), "t").task();
    }

    @Test
    void readsAFileAsWindowsSavesIt() throws IOException {
        assertThat(load(
                        "backfills/t.YML",
                        "\uFEFF" + TASK.replace("key:", "Key:").replace("\n", "\r\n")))
                .isEqualTo(new BackfillTask(
                        "t",
                        "SELECT id -- all\nFROM t",
                        List.of("UPDATE t SET a = 1 WHERE id = :id"),
                        null,
                        List.of("id"),
                        1000,
                        100_000,
                        0,
                        null,
                        20));
    }

    @Test
    void aSettingForOneTaskBeatsItsFileWhichBeatsOneForAll() throws IOException {
        BackfillTask task = load(
                "jobs/t.yaml",
                TASK + "batchSize: 2\ncursorThreshold: 20",
                "folder=jobs",
                "batchSize=1",
                "cursorThreshold=10",
                "retries=5",
                "T.batchSize=3");

        assertThat(List.of(task.batchSize(), task.cursorThreshold(), task.retries()))
                .containsExactly(3, 20, 5);
        assertThat(load("own/t.yaml", TASK, "t.folder=own").batchSize()).isEqualTo(1000);
        assertThatThrownBy(() -> load("own/t.yaml", TASK, "batchsze=1"))
                .hasMessageContaining("nearest known one is recordferry.backfills.batchSize.");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            batch_size: 5 -> line 8: batch_size: Unknown key. The nearest known one is batchSize.
            batchSize: 0 -> line 8: batchSize: Write a whole number from 1
            key: other -> line 8: key: This key is there twice
            processor: a.B -> either execute or processor, and has both
            pauseWhile: SELECT doc #>> '{a}' = 'x' FROM t -> YAML reads the # as the start of a comment
            pauseWhile: SELECT a # 1 FROM t WHERE b IS NULL -> YAML reads the # as the start of a comment
            pauseWhile: update t set a = :a # 1 where id = :id -> YAML reads the # as the start of a comment
            pauseWhile: SELECT 1 -- why|  FROM t -> a -- comment would hide what follows
            pauseWhile: SELECT 'a: b' -> is not YAML at line 8
            batchSize:\u00a05 -> Line 8 has a no-break space
            """)
    void namesAMistake(String line, String message) {
        assertThatThrownBy(() -> load("backfills/t.yaml", TASK + line.replace('|', '\n')))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(message);
    }
}
