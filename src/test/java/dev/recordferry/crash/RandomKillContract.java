package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Seed;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Kills scheduled processes at random while money moves. {@code -Drecordferry.kills=N} makes it longer, and {@code
 * -Drecordferry.seed=N} picks other moments.
 */
abstract class RandomKillContract extends SyncTest {
    private static final int KILLS = Integer.getInteger("recordferry.kills", 4);

    @Test
    void theTotalIsAlwaysRightAndTheDatabasesEndEqual() {
        Bank bank = new Bank(source, Seed.VALUE);
        sync.exporter("batchSize", 20).exporter("cron", "* * * * * ?").importer("cron", "* * * * * ?");
        sync.ferry();

        try (Repeating trading = bank.keepTrading();
                Repeating auditing = Bank.keepAuditing(target);
                Repeating exporters = keepKilling("importers", new Random(Seed.VALUE), this::heartbeat);
                // Closed first, so that the last importer still finds something to import.
                Repeating importers = keepKilling("exporters", new Random(~Seed.VALUE), this::newestPayment)) {
            Stream.of(trading, auditing, exporters, importers).forEach(each -> each.awaitRounds(KILLS));
        }

        Aftermath.recovers(sync, bank);
    }

    /** Each process gets some work done, and dies at a random moment of the following second. */
    private Repeating keepKilling(String disabled, Random random, Supplier<String> progress) {
        return new Repeating(Duration.ZERO, () -> {
            String before = progress.get();
            try (Jar jar =
                    sync.start(List.of(), "--set", "recordferry." + disabled + ".primary.enabled=false", "run")) {
                await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(50))
                        .untilAsserted(() ->
                                assertThat(progress.get()).as(jar.output()).isNotEqualTo(before));
                LockSupport.parkNanos(Duration.ofMillis(moment(random)).toNanos());
                assertThat(jar.alive()).as(jar.output()).isTrue();
                assertThat(jar.output()).doesNotContain("\tat ", "Cannot");
            }
        });
    }

    /** In milliseconds from now. Runs start on the second and are short, so that is where the moments gather. */
    private static long moment(Random random) {
        return 1000 - System.currentTimeMillis() % 1000 + random.nextInt(1 << random.nextInt(5, 10));
    }

    private String heartbeat() {
        return Sync.text(sync.prefix().resolve("heartbeat.json"));
    }

    private String newestPayment() {
        return target.value("SELECT MAX(id) FROM payment");
    }
}
