package dev.recordferry.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.write.Violations;
import dev.recordferry.model.Key;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ViolationsTest {
    private static final TableName USERS = new TableName("", "users");
    private static final Reason NO_EMAIL = new Reason(Kind.NULL, USERS, List.of("email"), "");

    private final Violations violations = new Violations();

    @Test
    void rowsWithOneReasonAreCountedTogetherAndOnlyTheFirstKeysAreKept() {
        List<Key> keys = IntStream.range(0, 8)
                .mapToObj(id -> new Key(List.of("id"), List.of("k" + id)))
                .toList();
        keys.forEach(key -> violations.merge(NO_EMAIL, 1, List.of(key)));

        assertThat(violations.drain())
                .containsExactly(
                        new Violation(Kind.NULL, USERS, List.of("email"), "", 8, keys.subList(0, Violation.KEYS)));
        assertThat(violations.any()).isFalse();
    }

    @Test
    void aServersMessageIsThrownButStaysOutOfTheSummary() {
        violations.addServerMessage(USERS, "Duplicate entry 'ann@example.com'");

        assertThatThrownBy(violations::throwIfAny).isInstanceOfSatisfying(ViolationsException.class, thrown -> {
            assertThat(thrown.getMessage()).contains("users", "ann@example.com");
            assertThat(thrown.problem().summary()).doesNotContain("ann@example.com");
        });
    }
}
