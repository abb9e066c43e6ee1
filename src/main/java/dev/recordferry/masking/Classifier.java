package dev.recordferry.masking;

import dev.recordferry.model.DataType;
import java.util.List;

/** Guesses what a column or field holds. */
final class Classifier {
    private Classifier() {}

    /** @param values a sample, without NULLs; may be empty */
    static Guess classify(String table, String name, DataType.Kind kind, List<String> values) {
        return Guess.of("in doubt", "text", "hash");
    }
}
