package dev.recordferry.database.mysql.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.DataType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueCoercionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            BOOLEAN      | t                          | tinyint(1)     | 1
            BOOLEAN      | f                          | bit(1)         | 0
            DECIMAL      | 1.500                      | decimal(9,2)   | 1.50
            DECIMAL      | 1.505                      | decimal(9,2)   |
            DECIMAL      | 2.5                        | int            |
            DECIMAL      | NaN                        | decimal(9,2)   |
            DECIMAL      | 0.1                        | double         | 0.1
            INTEGER      | 9007199254740993           | double         |
            INTEGER      | 16777217                   | float          |
            INTEGER      | 69                         | year(4)        |
            INTEGER      | 4                          | bit(2)         |
            FLOAT        | Infinity                   | double         |
            FLOAT        | 0.123456789                | float          |
            FLOAT        | 1.125                      | double(5,2)    |
            TEXT         | 007                        | int            |
            TEXT         | `a `                       | char(3)        |
            PADDED_TEXT  | `a  `                      | char(3)        | a
            TEXT         | A                          | enum('a','b')  |
            TEXT         | 1                          | enum('a','b')  |
            TEXT         | it's                       | enum('it''s')  | it's
            TEXT         | b,a                        | set('a','b')   |
            TEXT         | é                          | blob           | \\xc3a9
            TEXT         | {} {}                      | json           |
            BINARY       | \\x00                      | binary(2)      |
            BINARY       | \\x00ff                    | binary(2)      | \\x00ff
            TIMESTAMP_TZ | 2026-03-29 01:30:00.25+00  | datetime(2)    | 2026-03-29 01:30:00.25
            TIMESTAMP_TZ | 2026-03-29 01:30:00.255+00 | datetime(2)    |
            TIMESTAMP    | 2026-03-29 01:30:00        | date           |
            DATE         | 0044-03-15 BC              | date           |
            DATE         | infinity                   | date           |
            TIME         | 01:30:00.5                 | time           |
            JSON         | {"a": 1, "a": 2}           | json           |
            JSON         | [0.12345678901234567890]   | json           |
            JSON         | [0.1, 1e3]                 | json           | [0.1, 1e3]
            """)
    void aValueIsRespelledOnlyIfItStaysTheSame(DataType.Kind kind, String value, String type, String expected) {
        assertThat(new ValueCoercion(DataType.of("other", kind), DataTypes.of(type), true).coerce(value))
                .isEqualTo(expected);
    }
}
