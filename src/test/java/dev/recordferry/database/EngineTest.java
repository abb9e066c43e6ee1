package dev.recordferry.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.Engine.Trait;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineTest {
    @ParameterizedTest
    @CsvSource({
        "jdbc:postgresql://db/shop, postgresql",
        "JDBC:MySQL://db/shop, mysql",
        "jdbc:mariadb://db/shop, mysql",
        "jdbc:h2:./shop, h2",
        "mongodb://db/shop, mongodb",
        "mongodb+srv://db/shop, mongodb"
    })
    void aUrlLeadsToTheIdThatManifestsStore(String url, String id) {
        assertThat(Engine.forUrl(url).map(Engine::id)).contains(id);
    }

    @Test
    void aConnectionLeadsToItsEngine() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
            assertThat(Engine.of(connection).map(Engine::id)).contains("h2");
        }
    }

    @Test
    void anUnknownEngineHasNoTraits() {
        assertThat(Engine.forUrl("jdbc:sqlite:shop")).isEmpty();
        assertThat(Trait.values()).noneMatch(trait -> Engine.has("sqlite", trait));
    }

    @Test
    void eachTraitDistinguishesSomeEngines() {
        for (Trait trait : Trait.values()) {
            assertThat(Engine.all())
                    .as(trait.name())
                    .anyMatch(engine -> Engine.has(engine.id(), trait))
                    .anyMatch(engine -> !engine.has(trait));
        }
    }
}
