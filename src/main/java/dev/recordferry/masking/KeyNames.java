package dev.recordferry.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.model.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Distinguishes a program's identifiers, such as field names, from data, such as people's names. */
final class KeyNames {
    private static final class People {
        static final Set<String> FIRST = words(Vocabulary.get().lowerFirstNames);
        static final Set<String> LAST = words(Vocabulary.get().lowerLastNames);

        private static Set<String> words(byte[][] words) {
            return Arrays.stream(words).map(word -> new String(word, UTF_8)).collect(toSet());
        }
    }

    private KeyNames() {}

    /** Whether a key looks like an id, an address or a person's name. */
    static boolean isData(String key) {
        return !JsonText.FIELD_NAME.matcher(key).matches() || Formats.random(key) || (isPerson(key) && !isKnown(key));
    }

    /** Whether a key is one of the words that schemas commonly use. */
    static boolean isKnown(String key) {
        String name = Hints.words(key);
        return Arrays.stream(name.split("_", -1)).noneMatch(word -> isPerson(word) && !known(word)) && known(name);
    }

    /** Whether a text is like {@code Ann}, {@code ann.smith} or {@code annsmith7}. */
    static boolean isPerson(String text) {
        String name = Hints.words(text).replace("_", "");
        return People.FIRST.contains(name)
                || IntStream.range(1, Math.min(name.length(), 12))
                        .anyMatch(end -> People.LAST.contains(name.substring(end))
                                && (end == 1 ? name.length() > 5 : People.FIRST.contains(name.substring(0, end))));
    }

    private static boolean known(String name) {
        return Hints.of("", name, DataType.Kind.TEXT).isPresent()
                || List.of(Hints.CODE, Hints.LABEL, Hints.QUANTITY, Hints.EVENT_TIME, Hints.PEOPLE, Hints.SETTING_VALUE)
                        .stream()
                        .anyMatch(words -> words.test(name));
    }
}
