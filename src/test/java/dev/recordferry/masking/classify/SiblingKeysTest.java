package dev.recordferry.masking.classify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.masking.classify.SiblingKeys.Member;
import dev.recordferry.model.DataType.Kind;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each member says in how many of 100 objects its key occurs. */
class SiblingKeysTest {
    @Test
    void varyingKeysOfSimilarObjectsAreData() {
        assertThat(data(object("zibby", 50, "role", "since"), object("moonbeam", 50, "role")))
                .containsOnly("zibby", "moonbeam");
    }

    @Test
    void aFrequentKeyAndOneOfFamiliarWordsAreDataAmongOthersAndTheFieldsBesideThemAreNot() {
        assertThat(data(
                        object("zibby", 100, "role"),
                        object("moonbeam", 30, "role"),
                        object("foxy", 3, "role"),
                        object("top_score", 30, "role"),
                        object("meta", 100, "etag"),
                        number("version", 100)))
                .containsOnly("zibby", "moonbeam", "foxy", "top_score");
    }

    @Test
    void aNumberedNicknameGivesAwayKeysThatEveryObjectHasAndASeriesDoesNot() {
        assertThat(data(object("zibby", 100, "role"), object("moonbeam77", 100, "role")))
                .containsOnly("zibby", "moonbeam77");
        assertThat(data(object("slot01", 100, "item"), object("slot02", 100, "item")))
                .isEmpty();
    }

    @Test
    void varyingKeysOfNumbersDatesOrOneSetOfWordsAreData() {
        assertThat(data(number("zibby", 40), number("moonbeam", 40), number("foxy", 40), number("total", 100)))
                .containsOnly("zibby", "moonbeam", "foxy");
        assertThat(data(text("zibby", "2024-01-02"), text("moonbeam", "2023-11-30"), text("foxy", "2022-05-06")))
                .hasSize(3);
        assertThat(data(text("zibby", "read", "write"), text("moonbeam", "read"), text("foxy", "write")))
                .hasSize(3);
    }

    @Test
    void optionalFieldsAreNotData() {
        assertThat(data(text("colour", "red", "blue"), text("material", "oak"), text("brand", "acme")))
                .isEmpty();
        assertThat(data(
                        object("issue", 40, "id", "title"),
                        object("repo", 40, "id", "url"),
                        object("fork", 9, "id", "of")))
                .isEmpty();
        assertThat(data(object("billing", 60, "city"), object("shipping", 60, "city"), number("total", 100)))
                .isEmpty();
        assertThat(data(number("volts", 40), number("watts", 40), number("amps", 40), object("maker", 100, "id")))
                .isEmpty();
    }

    private static Set<String> data(Member... members) {
        return SiblingKeys.data("body", 100, List.of(members));
    }

    private static Member object(String key, int occurrences, String... keys) {
        return new Member(key, occurrences, Kind.JSON, List.of(keys));
    }

    private static Member number(String key, int occurrences) {
        return new Member(key, occurrences, Kind.DECIMAL, List.of("1"));
    }

    private static Member text(String key, String... values) {
        return new Member(key, 30, Kind.TEXT, List.of(values));
    }
}
