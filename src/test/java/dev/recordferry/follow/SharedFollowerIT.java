package dev.recordferry.follow;

import static dev.recordferry.follow.Followed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.MongoServer;
import dev.recordferry.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two processes that share no folder. */
class SharedFollowerIT {
    private static Jar start(Path folder, String settings, String command) throws IOException {
        Files.writeString(Files.createDirectories(folder).resolve("application.properties"), settings);
        return Jar.start(folder, List.of(), List.of(command));
    }

    @Test
    void whenTheNodeIsKilledAnotherDeliversWhatCameMeanwhile(@TempDir Path folder) throws IOException {
        try (PostgresServer.Database meeting = PostgresServer.shared().newDatabase("owner");
                Followed it = new Followed(MongoServer.shared(), folder)) {
            String settings = """
                    recordferry.databases.meeting.url=%s
                    recordferry.databases.meeting.user=%s
                    recordferry.databases.meeting.password=%s
                    recordferry.cluster.database=meeting
                    recordferry.databases.shop.url=%s
                    recordferry.followers.orders.database=shop
                    recordferry.followers.orders.collection=orders
                    recordferry.followers.orders.initialExport=true
                    """.formatted(meeting.url(), meeting.user(), meeting.password(), it.url);
            it.insert(1);
            start(folder.resolve("c"), settings, "check")
                    .await()
                    .succeeded()
                    .says("first start", "recordferry_followers");
            try (Jar first = start(folder.resolve("a"), settings, "run")) {
                eventually(() -> assertThat(first.output()).contains("\"id\": 1,"));
                try (Jar second = start(folder.resolve("b"), settings, "run")) {
                    eventually(() -> assertThat(second.output()).contains("Standing by"));
                    it.insert(2);
                    eventually(() -> assertThat(first.output()).contains("\"id\": 2,"));
                    assertThat(second.output()).doesNotContain("\"operation\"");

                    first.close();
                    it.insert(3);
                    meeting.run("UPDATE recordferry_followers SET lease_ends = now()");

                    eventually(() -> assertThat(second.output()).contains("\"id\": 3,"));
                    second.stop().succeeded();
                    assertThat(second.output()).doesNotContain("\"export\"");
                }
            }
            start(folder.resolve("c"), settings, "status").await().succeeded().says("Follower orders: at ");
        }
    }
}
