package dev.recordferry.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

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
final class LocaleRules {
    private static final int DRAWS = 1000;
    private static final Set<String> FAMILY_NAME_FIRST = Set.of("hu", "ja", "ko", "vi", "zh");
    private static final Pattern NOT_UNICODE = Pattern.compile("^tinytext| CHARACTER SET (?!utf)");

    /** No characters that need escaping in a row, or whose length the engines count differently. */
    private static final Pattern PLAIN = Pattern.compile("[\\x20-\\uffff&&[^\\\\{}]]+");

    /** Never compared. */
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

    private final Form form;
    private final Keys keys;
    private final Locale locale;

    /** A MySQL column gets English if it may be unable to store the locale's letters, or if its limit is in bytes. */
    LocaleRules(Form form, Keys keys, Locale locale) {
        this.form = form;
        this.keys = keys;
        this.locale = NOT_UNICODE.matcher(form.sql()).find() ? Locale.ENGLISH : locale;
    }

    Masker name() {
        if (english()) {
            return WordRules.name(form, keys);
        }
        return FAMILY_NAME_FIRST.contains(locale.getLanguage())
                ? joined(" ", WordList.LAST_NAMES, WordList.FIRST_NAMES)
                : joined(" ", WordList.FIRST_NAMES, WordList.LAST_NAMES);
    }

    Masker firstName() {
        return english() ? WordRules.firstName(form, keys) : joined("", WordList.FIRST_NAMES);
    }

    Masker lastName() {
        return english() ? WordRules.lastName(form, keys) : joined("", WordList.LAST_NAMES);
    }

    Masker address() {
        return english() ? WordRules.address(form, keys) : joined(", ", WordList.STREETS, WordList.CITIES);
    }

    Masker city() {
        return joined("", WordList.CITIES);
    }

    Masker company() {
        return joined("", WordList.COMPANIES);
    }

    Masker text() {
        if (english()) {
            return WordRules.text(form, keys);
        }
        Words filler = words(WordList.FILLER);
        return WordRules.text(form, keys, filler.words(), filler.fingerprint());
    }

    private boolean english() {
        return locale.equals(Locale.ENGLISH);
    }

    private Masker joined(String separator, WordList... lists) {
        form.room(1);
        byte[] between = separator.getBytes(UTF_8);
        List<Words> parts = Stream.of(lists).map(this::words).toList();
        String basis = parts.stream().map(Words::fingerprint).toList().toString();
        return WordRules.fromHash(form, keys, Masker.Distinct.NO, basis, (high, low, out) -> {
            for (int i = 0; i < parts.size(); i++) {
                out.add(between, 0, i == 0 ? 0 : between.length)
                        .add(Vocabulary.pick(parts.get(i).words(), low >>> (20 * i)));
            }
        });
    }

    private Words words(WordList list) {
        return DRAWN.computeIfAbsent(List.of(locale, list), absent -> {
            List<String> own = draw(list, locale);
            List<String> words = own.size() < 2 ? draw(list, Locale.ENGLISH) : own;
            return new Words(Vocabulary.bytes(words.stream()), Keys.digest(locale.toLanguageTag() + words));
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
