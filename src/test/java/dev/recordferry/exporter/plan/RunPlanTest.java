package dev.recordferry.exporter.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunPlanTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # case                         | history                  | days old | option  | earliestDate | run | full  | new stream | leaves out old rows
            first run                      | ''                       | 0        | none    | false        | 1   | true  | true       | false
            first run after a copy-down    | ''                       | 0        | none    | true         | 1   | false | true       | true
            --full overrides earliestDate  | ''                       | 0        | full    | true         | 1   | true  | true       | false
            next run                       | full RESEND U; CHANGES U | 0        | none    | false        | 3   | false | false      | false
            --full                         | full RESEND U            | 0        | full    | false        | 2   | true  | false      | false
            full run is past retention     | full RESEND U; CHANGES U | 400      | none    | false        | 3   | true  | false      | false
            no full run, with earliestDate | CHANGES U                | 400      | none    | true         | 2   | false | false      | false
            earliestDate was removed       | CHANGES U                | 0        | none    | false        | 2   | true  | false      | false
            --restart keeps the numbering  | full RESEND U; CHANGES U | 0        | restart | false        | 3   | true  | true       | false
            """)
    void plansTheNextRun(
            String name,
            String history,
            int daysOld,
            String option,
            boolean earliestDate,
            long run,
            boolean full,
            boolean newStream,
            boolean leavesOutOldRows,
            @TempDir Path folder) {
        SampleRuns sample = new SampleRuns(folder);
        sample.publish(SampleRuns.table("id*:int"), history, Instant.now().minus(Duration.ofDays(daysOld)));
        Settings settings = sample.settings(earliestDate ? "exporters.out.earliestDate=2020-01-01" : "");

        RunPlan plan = RunPlan.next(
                sample.runs(),
                settings.exporters().get("out"),
                new ExportOptions(option.equals("full"), option.equals("restart"), false));

        assertThat(plan.run()).isEqualTo(run);
        assertThat(plan.full()).isEqualTo(full);
        assertThat(plan.stream().equals("stream")).isEqualTo(!newStream);
        assertThat(plan.previous() == null).isEqualTo(newStream);
        assertThat(plan.since() != null).isEqualTo(leavesOutOldRows);
        assertThat(plan.follows()).isEqualTo(run == 1 ? null : SampleRuns.attempt(run - 1));
    }
}
