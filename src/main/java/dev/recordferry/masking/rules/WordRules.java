package dev.recordferry.masking.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.CompiledRule.Distinct;
import dev.recordferry.masking.value.MaskKeys;
import dev.recordferry.masking.value.RowBuffer;
import dev.recordferry.masking.value.ValueMask;
import dev.recordferry.masking.value.ValueType;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rules that generate realistic text. Each value costs one keyed hash, and no string is allocated. */
final class WordRules {
    private static final byte[] BASE32 = "abcdefghijklmnopqrstuvwxyz234567".getBytes(UTF_8);
    private static final byte[][] DOMAINS = {
        "@example.com".getBytes(UTF_8), "@example.net".getBytes(UTF_8), "@example.org".getBytes(UTF_8)
    };

    /** This many base 32 digits contain 64 bits. */
    private static final int TAG = 13;

    /** Limits the retries, since in a short column all words of a list may be truncated to the original. */
    private static final int MAX_DRAWS = 100;

    private static final int USERNAME = 16;
    private static final int SHORTEST_UNIQUE_USERNAME = 10;
    private static final byte[] SITE = "https://example.com/".getBytes(UTF_8);

    interface Writer {
        void write(long high, long low, RowBuffer out);
    }

    private WordRules() {}

    /**
     * Like {@code ada.moss.k3v7q2m5xw4ab@example.org}. In a short column the names are dropped first, and then the tag
     * is cut.
     */
    static CompiledRule email(ValueType type, MaskKeys keys) {
        int local = type.requireLength(DOMAINS[0].length + 1) - DOMAINS[0].length;
        int tag = Math.min(TAG, local);
        EnglishWords words = EnglishWords.get();
        return fromHash(type, keys, Distinct.byHashIf(tag == TAG), words.fingerprint, (high, low, out) -> {
            byte[] first = EnglishWords.pick(words.lowerFirstNames, low);
            byte[] last = EnglishWords.pick(words.lowerLastNames, low >>> 20);
            if (first.length + 1 + tag <= local) {
                out.add(first).add('.');
                if (first.length + last.length + 2 + tag <= local) {
                    out.add(last).add('.');
                }
            }
            base32(high, tag, out).add(EnglishWords.pick(DOMAINS, low >>> 40));
        });
    }

    /**
     * Like {@code maria4k3v7q2m5xw}: a name, a digit and a tag, which contain 64 bits together. The name is cut first.
     */
    static CompiledRule username(ValueType type, MaskKeys keys) {
        int size = Math.min(USERNAME, type.requireLength(1));
        int letters = Math.max(1, size - 11);
        EnglishWords words = EnglishWords.get();
        Distinct distinct = Distinct.byHashIf(size >= SHORTEST_UNIQUE_USERNAME);
        return fromHash(type, keys, distinct, words.fingerprint, (high, low, out) -> {
            byte[] name = EnglishWords.pick(words.shortNames, low);
            int length = Math.min(name.length, letters);
            base32(high, size - length - 1, out.add(name, 0, length).digits((int) (low >>> 33), 1));
        });
    }

    /** Like {@code https://example.com/k3v7q2m5xw4ab}. */
    static CompiledRule url(ValueType type, MaskKeys keys) {
        int tag = Math.min(TAG, type.requireLength(SITE.length + 1) - SITE.length);
        Writer url = (high, low, out) -> base32(high, tag, out.add(SITE));
        return fromHash(type, keys, Distinct.byHashIf(tag == TAG), "", url);
    }

    private static RowBuffer base32(long bits, int count, RowBuffer out) {
        for (int i = 0; i < count; i++) {
            out.add((char) BASE32[(int) (bits >>> (5 * i)) & 31]);
        }
        return out;
    }

    static CompiledRule name(ValueType type, MaskKeys keys) {
        Function<EnglishWords, Writer> name =
                words -> (high, low, out) -> out.add(EnglishWords.pick(words.firstNames, low))
                        .add(' ')
                        .add(EnglishWords.pick(words.lastNames, low >>> 20));
        return fromWords(type, keys, name);
    }

    static CompiledRule firstName(ValueType type, MaskKeys keys) {
        return fromWords(type, keys, words -> (high, low, out) -> out.add(EnglishWords.pick(words.firstNames, low)));
    }

    static CompiledRule lastName(ValueType type, MaskKeys keys) {
        return fromWords(type, keys, words -> (high, low, out) -> out.add(EnglishWords.pick(words.lastNames, low)));
    }

    /** Like {@code 412 Moss Lane, Adaville, OR 97203}. */
    static CompiledRule address(ValueType type, MaskKeys keys) {
        return fromWords(
                type,
                keys,
                words -> (high, low, out) -> out.digits(100 + (int) (high >>> 48) % 900, 3)
                        .add(' ')
                        .add(EnglishWords.pick(words.lastNames, low))
                        .add(' ')
                        .add(EnglishWords.pick(words.streetSuffixes, low >>> 16))
                        .addAscii(", ")
                        .add(EnglishWords.pick(words.firstNames, low >>> 32))
                        .add(EnglishWords.pick(words.citySuffixes, low >>> 44))
                        .addAscii(", ")
                        .add(EnglishWords.pick(words.states, high))
                        .add(' ')
                        .digits((int) (high >>> 20) & 0xfffffff, 5));
    }

    /**
     * Like {@code +1-415-555-0142}: North America reserves 555-0100 to 555-0199 for fiction. Only digits in a short
     * column.
     */
    static CompiledRule phone(ValueType type, MaskKeys keys) {
        int size = type.requireLength(7);
        return fromHash(type, keys, Distinct.NO, "", (high, low, out) -> {
            int area = 200 + (int) (high >>> 33) % 800;
            int line = 100 + (int) (low >>> 33) % 100;
            if (size >= 15) {
                out.addAscii("+1-").digits(area, 3).addAscii("-555-");
            } else {
                out.digits(area, size >= 10 ? 3 : 0).digits(555, 3);
            }
            out.digits(line, 4);
        });
    }

    /** Filler words, of about as many characters as the value has. */
    static CompiledRule text(ValueType type, MaskKeys keys) {
        return text(type, keys, EnglishWords.get().filler, EnglishWords.get().fingerprint);
    }

    static CompiledRule text(ValueType type, MaskKeys keys, byte[][] filler, String basis) {
        int size = type.requireLength(1);
        int[] lengths = Stream.of(filler)
                .mapToInt(word -> RowBuffer.characters(word, 0, word.length))
                .toArray();
        ValueMask mask = (line, from, to, out) -> {
            int length = Math.min(RowBuffer.characters(line, from, to), size);
            MaskKeys.Hash hash = keys.hash(line, from, to);
            int start = out.length();
            long bits = hash.low();
            do {
                for (int written = 0; written <= length; ) {
                    bits = nextBits(bits) + hash.high();
                    int word = EnglishWords.index(filler, bits >>> 44);
                    out.add(filler[word]).add(' ');
                    written += lengths[word] + 1;
                }
                out.truncate(start, length);
            } while (length > 0 && out.removeIfEqual(start, line, from, to));
        };
        return new CompiledRule(mask, Distinct.NO, basis);
    }

    private static CompiledRule fromWords(ValueType type, MaskKeys keys, Function<EnglishWords, Writer> writer) {
        type.requireLength(1);
        EnglishWords words = EnglishWords.get();
        return fromHash(type, keys, Distinct.NO, words.fingerprint, writer.apply(words));
    }

    /** An empty text stays empty. A result that happens to equal the original is generated again. */
    static CompiledRule fromHash(ValueType type, MaskKeys keys, Distinct distinct, String basis, Writer writer) {
        int size = type.size();
        ValueMask mask = (line, from, to, out) -> {
            if (from == to) {
                return;
            }
            int start = out.length();
            MaskKeys.Hash hash = keys.hash(line, from, to);
            for (int draw = 1; ; draw++) {
                writer.write(hash.high(), hash.low(), out);
                out.truncate(start, size);
                if (draw == MAX_DRAWS || !out.removeIfEqual(start, line, from, to)) {
                    return;
                }
                hash = keys.encrypt(hash.high(), hash.low());
            }
        };
        return new CompiledRule(mask, distinct, basis);
    }

    /** A step of Knuth's linear congruential generator. Unlike the JDK's quick ones, it is the same in every version. */
    private static long nextBits(long bits) {
        return bits * 6364136223846793005L + 1442695040888963407L;
    }
}
