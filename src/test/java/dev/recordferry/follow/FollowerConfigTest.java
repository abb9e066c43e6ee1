package dev.recordferry.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.api.FollowerListener;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.file.SettingsFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects. */
class FollowerConfigTest {
    private static final FollowerListener IDLE = new FollowerListener() {};

    private static FollowerConfig ofProperties(String lines) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(
                "mongo.connection-string=mongodb://127.0.0.1:1/shop\nmongo.collection=orders\n" + lines));
        return FollowerProperties.read(properties).listener(IDLE).build();
    }

    private static FollowerConfig ofSettings(String... lines) {
        Map<String, String> values = new HashMap<>();
        Stream.concat(
                        Stream.of(
                                "databases.m.url=mongodb://127.0.0.1:1/shop",
                                "followers.f.database=m",
                                "followers.f.collection=orders"),
                        Stream.of(lines))
                .map(line -> line.split("=", 2))
                .forEach(pair -> values.put("recordferry." + pair[0], pair[1]));
        return FollowerConfig.builder(
                        SettingsFile.of(Path.of("settings"), values).followers().get("f"))
                .listener(IDLE)
                .build();
    }

    private static List<Object> values(FollowerConfig config) {
        return List.of(
                config.address.namespace().getFullName(),
                config.initialExport,
                Path.of("").toAbsolutePath().relativize(config.oplogFile).toString(),
                config.delay.toSeconds(),
                config.interval.toSeconds(),
                config.queue,
                config.dryRun);
    }

    @Test
    void propertiesAndSettingsGiveEveryOption() throws IOException {
        assertThat(values(ofProperties("server.port=80")))
                .containsExactly("shop.orders", false, "shop.orders.oplog", 0L, 3L, 4000, false);
        assertThat(values(ofSettings())).containsExactly("shop.orders", false, "settings/f.oplog", 0L, 3L, 4000, false);
        assertThat(
                        values(
                                ofProperties(
                                        "mongo.database=db\n\uFEFFinitial-export=TRUE \r\noplog-file=p\nmongo.oplog-delay=2\nmongo.oplog-interval=0.5\nqueue-size=9\ndry-run=yes")))
                .containsExactly("db.orders", true, "p", 120L, 30L, 9, true);
        assertThat(values(ofSettings(
                        "followers.f.initialExport=true",
                        "followers.f.oplogFile=p",
                        "followers.f.oplogDelayMinutes=2",
                        "followers.f.oplogUpdateIntervalMinutes=0.5",
                        "followers.f.queue=9",
                        "followers.f.dryRun=true")))
                .containsExactly("shop.orders", true, "settings/p", 120L, 30L, 9, true);
    }

    @Test
    void theKeysUserAndPasswordTakeAnyCharacter() {
        var url = ofSettings(
                        "databases.m.url=mongodb://old@127.0.0.1:1/shop?authSource=admin",
                        "databases.m.user=a@b",
                        "databases.m.password=p:/ ?@%+ü")
                .address
                .url();

        assertThat(url.getCredential().getUserName()).isEqualTo("a@b");
        assertThat(new String(url.getCredential().getPassword())).isEqualTo("p:/ ?@%+ü");
        assertThat(url.getCredential().getSource()).isEqualTo("admin");
    }

    @ParameterizedTest
    @CsvSource({
        "initial-export=maybe, must be true or false",
        "queue-size=0, above 0",
        "mongo.oplog-delay=2d, number of minutes",
        "oplog-fil=x, Did you mean oplog-file?",
        "mongo.collection=, has no mongoCollection",
        "mongo.connection-string=, has no mongoConnectionString",
        "mongo.connection-string=mongodb://127.0.0.1:1, names no database",
        "mongo.connection-string=mongodb://ann:hunter2@x@127.0.0.1:1/shop, percent-encoded",
        "mongo.connection-string=mongodb://ann:12/hunter2@127.0.0.1:1, percent-encoded",
        "mongo.connection-string=mongodb://ann:hunter2/shop, percent-encoded",
        "mongo.connection-string=mongodb://ann:hunter2%@127.0.0.1:1/shop, percent-encoded"
    })
    void aBadPropertyIsNamedAndNoPasswordShown(String line, String words) {
        assertThatThrownBy(() -> ofProperties(line))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource({
        "databases.m.url=mongodb://ann:hunter2@127.0.0.1:1/?w=1, names no database",
        "databases.m.url=jdbc:h2:mem:x, MongoDB alone",
        "followers.f.oplogFil=x, followers.f.oplogFile",
        "followers.g.database=m;followers.g.collection=c;followers.g.oplogFile=f.oplog, Give each its own"
    })
    void aBadSettingIsNamed(String lines, String words) {
        assertThatThrownBy(() -> ofSettings(lines.split(";", -1)))
                .hasMessageContaining(words)
                .hasMessageNotContaining("hunter2");
    }
}
