package dev.recordferry.database.h2.internal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.model.FerryException;
import org.junit.jupiter.api.Test;

class H2InternalsTest {
    @Test
    void anotherMajorVersionIsRefused() {
        assertThatThrownBy(() -> H2Internals.checkVersion(1))
                .isInstanceOf(FerryException.class)
                .hasMessageContainingAll("version 1 of H2", "Use H2 2.");
    }
}
