package dev.recordferry.masking.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.MaskKeys;
import dev.recordferry.masking.value.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.datafaker.Faker;

/** The rules whose words depend on {@code maskLocale}. Datafaker is too slow for each row, so it fills lists once. */
record LocaleRules(ValueType type, MaskKeys keys, Locale locale) {
    private static final int DRAWS = 1000;
    private static final Set<String> FAMILY_NAME_FIRST = Set.of("hu", "ja", "ko", "vi", "zh");
    private static final Pattern NOT_UNICODE = Pattern.compile("^tinytext| CHARACTER SET (?!utf)");

    /** No characters that need escaping in a row, or whose length the engines count differently. */
    private static final Pattern PLAIN = Pattern.compile("[\\x20-\\uffff&&[^\\\\{}]]+");

    /** Never compared, so the array's identity does not matter. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Words(byte[][] words, String fingerprint) {}

    private enum WordList {
        FIRST_NAMES(faker -> faker.name().firstName()),
        LAST_NAMES(faker -> faker.name().lastName()),
        STREETS(faker -> faker.address().streetAddress()),
        CITIES(faker -> faker.address().city()),
        COMPANIES(faker -> faker.company().name()),
        FILLER(faker -> faker.lorem().word());

        @SuppressWarnings("ImmutableEnumChecker")
        private final Function<Faker, String> draw;

        WordList(Function<Faker, String> draw) {
            this.draw = draw;
        }
    }

    private static final Map<List<Object>, Words> DRAWN = new ConcurrentHashMap<>();

    /** A MySQL column gets English if it may be unable to store the locale's letters, or if its limit is in bytes. */
    LocaleRules {
        locale = NOT_UNICODE.matcher(type.sql()).find() ? Locale.ENGLISH : locale;
    }

    CompiledRule name() {
        if (english()) {
            return WordRules.name(type, keys);
        }
        return FAMILY_NAME_FIRST.contains(locale.getLanguage())
                ? joined(" ", WordList.LAST_NAMES, WordList.FIRST_NAMES)
                : joined(" ", WordList.FIRST_NAMES, WordList.LAST_NAMES);
    }

    CompiledRule firstName() {
        return english() ? WordRules.firstName(type, keys) : joined("", WordList.FIRST_NAMES);
    }

    CompiledRule lastName() {
        return english() ? WordRules.lastName(type, keys) : joined("", WordList.LAST_NAMES);
    }

    CompiledRule address() {
        return english() ? WordRules.address(type, keys) : joined(", ", WordList.STREETS, WordList.CITIES);
    }

    CompiledRule city() {
        return joined("", WordList.CITIES);
    }

    CompiledRule company() {
        return joined("", WordList.COMPANIES);
    }

    CompiledRule text() {
        if (english()) {
            return WordRules.text(type, keys);
        }
        Words filler = words(WordList.FILLER);
        return WordRules.text(type, keys, filler.words(), filler.fingerprint());
    }

    private boolean english() {
        return locale.equals(Locale.ENGLISH);
    }

    private CompiledRule joined(String separator, WordList... lists) {
        type.requireLength(1);
        byte[] between = separator.getBytes(UTF_8);
        List<Words> parts = Stream.of(lists).map(this::words).toList();
        String basis = parts.stream().map(Words::fingerprint).toList().toString();
        return WordRules.fromHash(type, keys, CompiledRule.Distinct.NO, basis, (high, low, out) -> {
            for (int i = 0; i < parts.size(); i++) {
                out.add(between, 0, i == 0 ? 0 : between.length)
                        .add(EnglishWords.pick(parts.get(i).words(), low >>> (20 * i)));
            }
        });
    }

    private Words words(WordList list) {
        return DRAWN.computeIfAbsent(List.of(locale, list), absent -> {
            List<String> own = draw(list, locale);
            List<String> words = own.size() < 2 ? draw(list, Locale.ENGLISH) : own;
            return new Words(EnglishWords.bytes(words.stream()), MaskKeys.digest(locale.toLanguageTag() + words));
        });
    }

    /** Some of Datafaker's locales have templates that it cannot fill in, and those give nothing. */
    private static List<String> draw(WordList list, Locale language) {
        Faker faker = new Faker(language, new Random(1));
        return Stream.generate(() -> list.draw.apply(faker))
                .limit(DRAWS)
                .map(String::strip)
                .filter(PLAIN.asMatchPredicate())
                .distinct()
                .sorted()
                .toList();
    }
}
