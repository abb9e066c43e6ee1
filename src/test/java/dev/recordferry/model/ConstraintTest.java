package dev.recordferry.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConstraintTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            true  | PRIMARY_KEY  | PRIMARY KEY (id, valid WITHOUT OVERLAPS)
            true  | UNIQUE       | UNIQUE ("it's", "a""b" WITHOUT OVERLAPS) INCLUDE ("'") DEFERRABLE
            true  | UNIQUE       | UNIQUE KEY (`"`,`stay` WITHOUT OVERLAPS) COMMENT '"'
            false | PRIMARY_KEY  | PRIMARY KEY (id)
            false | PRIMARY_KEY  | PRIMARY KEY (id, "valid WITHOUT OVERLAPS)")
            false | UNIQUE       | UNIQUE ("a"" WITHOUT OVERLAPS)""b")
            false | UNIQUE       | UNIQUE KEY (`stay WITHOUT OVERLAPS)`)
            false | UNIQUE_INDEX | USING btree (id) WHERE (note = '(stay WITHOUT OVERLAPS)'::text)
            """)
    void withoutOverlapsCountsOnlyOutsideQuotes(boolean expected, Constraint.Kind kind, String definition) {
        Constraint key = new Constraint("key", kind, List.of(), true, definition, null, List.of());

        assertThat(key.withoutOverlaps()).isEqualTo(expected);
    }
}
