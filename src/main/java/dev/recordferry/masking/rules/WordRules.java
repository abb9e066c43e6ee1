package dev.recordferry.masking.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.CompiledRule.Distinct;
import dev.recordferry.masking.value.MaskKeys;
import dev.recordferry.masking.value.RowBuffer;
import dev.recordferry.masking.value.ValueMask;
import dev.recordferry.masking.value.ValueType;
import java.util.List;
import java.util.stream.Stream;

/** The rules that generate realistic text. Each value costs one keyed hash, and no string is allocated. */
final class WordRules {
    private static final byte[] BASE32 = "abcdefghijklmnopqrstuvwxyz234567".getBytes(UTF_8);
    private static final byte[][] DOMAINS = bytes(Stream.of("@example.com", "@example.net", "@example.org"));

    /** This many base 32 digits contain 64 bits. */
    private static final int TAG = 13;

    /** Limits the retries, since in a short column all words of a list may be truncated to the original. */
    private static final int MAX_DRAWS = 100;

    private static final int USERNAME = 16;
    private static final int SHORTEST_UNIQUE_USERNAME = 10;
    private static final byte[] SITE = "https://example.com/".getBytes(UTF_8);

    private interface Writer {
        void write(long high, long low, RowBuffer out);
    }

    private WordRules() {}

    /** Like {@code ada.moss.k3v7q2m5xw4ab@example.org}. A short column drops the names first, then cuts the tag. */
    static CompiledRule email(ValueType type, MaskKeys keys) {
        int local = type.requireLength(DOMAINS[0].length + 1) - DOMAINS[0].length;
        int tag = Math.min(TAG, local);
        return fromHash(type, keys, Distinct.byLongHashIf(tag == TAG), EnglishWords.FINGERPRINT, (high, low, out) -> {
            byte[] first = pick(EnglishWords.LOWER_FIRST_NAMES, low);
            byte[] last = pick(EnglishWords.LOWER_LAST_NAMES, low >>> 20);
            if (first.length + 1 + tag <= local) {
                out.add(first).add('.');
                if (first.length + last.length + 2 + tag <= local) {
                    out.add(last).add('.');
                }
            }
            base32(high, tag, out).add(pick(DOMAINS, low >>> 40));
        });
    }

    /** Like {@code maria4k3v7q2m5xw}: a name, a digit and a tag, with 64 bits together. The name is cut first. */
    static CompiledRule username(ValueType type, MaskKeys keys) {
        int size = Math.min(USERNAME, type.requireLength(1));
        int letters = Math.max(1, size - 11);
        Distinct distinct =
                size == USERNAME ? Distinct.BY_LONG_HASH : Distinct.byHashIf(size >= SHORTEST_UNIQUE_USERNAME);
        return fromHash(type, keys, distinct, EnglishWords.FINGERPRINT, (high, low, out) -> {
            byte[] name = pick(EnglishWords.SHORT_NAMES, low);
            int length = Math.min(name.length, letters);
            base32(high, size - length - 1, out.add(name, 0, length).digits((int) (low >>> 33), 1));
        });
    }

    /** Like {@code https://example.com/k3v7q2m5xw4ab}. */
    static CompiledRule url(ValueType type, MaskKeys keys) {
        int tag = Math.min(TAG, type.requireLength(SITE.length + 1) - SITE.length);
        Writer url = (high, low, out) -> base32(high, tag, out.add(SITE));
        return fromHash(type, keys, Distinct.byLongHashIf(tag == TAG), "", url);
    }

    private static RowBuffer base32(long bits, int count, RowBuffer out) {
        for (int i = 0; i < count; i++) {
            out.add((char) BASE32[(int) (bits >>> (5 * i)) & 31]);
        }
        return out;
    }

    /** One word of each list. */
    static CompiledRule joined(ValueType type, MaskKeys keys, String basis, String separator, List<byte[][]> lists) {
        type.requireLength(1);
        return fromHash(type, keys, Distinct.NO, basis, (high, low, out) -> {
            for (int i = 0; i < lists.size(); i++) {
                out.addAscii(i == 0 ? "" : separator).add(pick(lists.get(i), low >>> (20 * i)));
            }
        });
    }

    /** Like {@code 412 Moss Lane, Adaville, OR 97203}. */
    static CompiledRule address(ValueType type, MaskKeys keys) {
        type.requireLength(1);
        return fromHash(type, keys, Distinct.NO, EnglishWords.FINGERPRINT, (high, low, out) -> {
            out.digits(100 + (int) (high >>> 48) % 900, 3).add(' ');
            out.add(pick(EnglishWords.LAST_NAMES, low)).add(' ');
            out.add(pick(EnglishWords.STREET_SUFFIXES, low >>> 16)).addAscii(", ");
            out.add(pick(EnglishWords.FIRST_NAMES, low >>> 32));
            out.add(pick(EnglishWords.CITY_SUFFIXES, low >>> 44)).addAscii(", ");
            out.add(pick(EnglishWords.STATES, high)).add(' ');
            out.digits((int) (high >>> 20) & 0xfffffff, 5);
        });
    }

    /** Like {@code +1-415-555-0142}, since 555-0100 to 555-0199 are fictional. Only digits in a short column. */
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
        return text(type, keys, EnglishWords.FILLER, EnglishWords.FINGERPRINT);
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
                    // Knuth's linear congruential generator, which unlike the JDK's is the same in every version.
                    bits = bits * 6364136223846793005L + 1442695040888963407L + hash.high();
                    int word = index(filler, bits >>> 44);
                    out.add(filler[word]).add(' ');
                    written += lengths[word] + 1;
                }
                out.truncate(start, length);
            } while (length > 0 && out.removeIfEqual(start, line, from, to));
        };
        return new CompiledRule(mask, Distinct.NO, basis);
    }

    static byte[][] bytes(Stream<String> words) {
        return words.map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    /** The word that the lowest 20 bits choose. */
    private static byte[] pick(byte[][] words, long bits) {
        return words[index(words, bits)];
    }

    private static int index(byte[][] words, long bits) {
        return (int) (((bits & 0xfffff) * words.length) >>> 20);
    }

    /** An empty text stays empty. A result that happens to equal the original is generated again. */
    private static CompiledRule fromHash(
            ValueType type, MaskKeys keys, Distinct distinct, String basis, Writer writer) {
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
}
