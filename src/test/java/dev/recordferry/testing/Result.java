package dev.recordferry.testing;

import static org.assertj.core.api.Assertions.assertThat;

/** What a command printed, on both streams, and its exit code. */
public record Result(int code, String output) {
    public Result succeeded() {
        assertThat(code).as(output).isZero();
        return this;
    }

    /** It ended with this code, showed no stack trace, and said all of this. */
    public Result failed(int expectedCode, String... words) {
        assertThat(code).as(output).isEqualTo(expectedCode);
        assertThat(output).doesNotContain("\tat ");
        return words.length == 0 ? this : says(words);
    }

    /** Runs of spaces count as one. */
    public Result says(String... words) {
        assertThat(output.replaceAll(" +", " ")).contains(words);
        return this;
    }
}
