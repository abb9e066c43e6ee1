package dev.recordferry.masking.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.recordferry.masking.value.MaskKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.datafaker.Faker;

/**
 * Datafaker's English words, loaded when a rule first needs them. Only ASCII words are used, so a byte is a letter.
 */
public final class EnglishWords {
    private static final class Loaded {
        static final EnglishWords WORDS = new EnglishWords(new Faker(Locale.ENGLISH));
    }

    final byte[][] firstNames;
    final byte[][] lastNames;
    public final byte[][] lowerFirstNames;
    public final byte[][] lowerLastNames;
    final byte[][] shortNames;
    final byte[][] streetSuffixes;
    final byte[][] citySuffixes;
    final byte[][] states;
    final byte[][] filler;

    /** Changes if a new Datafaker has other words. */
    final String fingerprint;

    private EnglishWords(Faker faker) {
        List<String> first = words(faker, "name.male_first_name", "name.female_first_name");
        List<String> last = words(faker, "name.last_name");
        List<String> streets = words(faker, "address.street_suffix");
        List<String> cities = words(faker, "address.city_suffix");
        List<String> codes = words(faker, "address.state_abbr");
        List<String> lorem = words(faker, "lorem.words");
        firstNames = bytes(first.stream());
        lastNames = bytes(last.stream());
        lowerFirstNames = bytes(first.stream().map(name -> name.toLowerCase(Locale.ROOT)));
        lowerLastNames = bytes(last.stream().map(name -> name.toLowerCase(Locale.ROOT)));
        shortNames = Stream.of(lowerFirstNames)
                .filter(name -> name.length >= 3 && name.length <= 5)
                .toArray(byte[][]::new);
        streetSuffixes = bytes(streets.stream());
        citySuffixes = bytes(cities.stream());
        states = bytes(codes.stream());
        filler = bytes(lorem.stream());
        fingerprint = MaskKeys.digest(
                List.of(first, last, streets, cities, codes, lorem).toString());
    }

    public static EnglishWords get() {
        return Loaded.WORDS;
    }

    /** The word that the lowest 20 bits choose. */
    static byte[] pick(byte[][] words, long bits) {
        return words[index(words, bits)];
    }

    static int index(byte[][] words, long bits) {
        return (int) (((bits & 0xfffff) * words.length) >>> 20);
    }

    private static List<String> words(Faker faker, String... keys) {
        List<String> words = new ArrayList<>();
        for (String key : keys) {
            List<?> listed = faker.fakeValuesService().fetchObject(key, faker.getContext());
            requireNonNull(listed, key).forEach(word -> words.add(String.valueOf(word)));
        }
        return words.stream()
                .filter(Pattern.compile("[A-Za-z]+").asMatchPredicate())
                .distinct()
                .sorted()
                .toList();
    }

    static byte[][] bytes(Stream<String> words) {
        return words.map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
    }
}
