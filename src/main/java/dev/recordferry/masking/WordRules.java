package dev.recordferry.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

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
    private static final int MOST_DRAWS = 100;

    private static final int USERNAME = 16;
    private static final int SHORTEST_UNIQUE_USERNAME = 10;
    private static final byte[] SITE = "https://example.com/".getBytes(UTF_8);

    interface Writer {
        void write(long high, long low, Output out);
    }

    private WordRules() {}

    /**
     * Like {@code ada.moss.k3v7q2m5xw4ab@example.org}. In a short column the names are dropped first, and then the tag
     * is cut.
     */
    static Masker email(Form form, Keys keys) {
        int local = form.room(DOMAINS[0].length + 1) - DOMAINS[0].length;
        int tag = Math.min(TAG, local);
        Vocabulary words = Vocabulary.get();
        return fromHash(form, keys, Masker.Distinct.byHashIf(tag == TAG), words.fingerprint, (high, low, out) -> {
            byte[] first = Vocabulary.pick(words.lowerFirstNames, low);
            byte[] last = Vocabulary.pick(words.lowerLastNames, low >>> 20);
            if (first.length + 1 + tag <= local) {
                out.add(first).add('.');
                if (first.length + last.length + 2 + tag <= local) {
                    out.add(last).add('.');
                }
            }
            base32(high, tag, out).add(Vocabulary.pick(DOMAINS, low >>> 40));
        });
    }

    /**
     * Like {@code maria4k3v7q2m5xw}: a name, a digit and a tag, which contain 64 bits together. The name is cut first.
     */
    static Masker username(Form form, Keys keys) {
        int size = Math.min(USERNAME, form.room(1));
        int letters = Math.max(1, size - 11);
        Vocabulary words = Vocabulary.get();
        Masker.Distinct distinct = Masker.Distinct.byHashIf(size >= SHORTEST_UNIQUE_USERNAME);
        return fromHash(form, keys, distinct, words.fingerprint, (high, low, out) -> {
            byte[] name = Vocabulary.pick(words.shortNames, low);
            int length = Math.min(name.length, letters);
            base32(high, size - length - 1, out.add(name, 0, length).digits((int) (low >>> 33), 1));
        });
    }

    /** Like {@code https://example.com/k3v7q2m5xw4ab}. */
    static Masker url(Form form, Keys keys) {
        int tag = Math.min(TAG, form.room(SITE.length + 1) - SITE.length);
        return fromHash(
                form,
                keys,
                Masker.Distinct.byHashIf(tag == TAG),
                "",
                (high, low, out) -> base32(high, tag, out.add(SITE)));
    }

    private static Output base32(long bits, int count, Output out) {
        for (int i = 0; i < count; i++) {
            out.add((char) BASE32[(int) (bits >>> (5 * i)) & 31]);
        }
        return out;
    }

    static Masker name(Form form, Keys keys) {
        return fromWords(
                form,
                keys,
                words -> (high, low, out) -> out.add(Vocabulary.pick(words.firstNames, low))
                        .add(' ')
                        .add(Vocabulary.pick(words.lastNames, low >>> 20)));
    }

    static Masker firstName(Form form, Keys keys) {
        return fromWords(form, keys, words -> (high, low, out) -> out.add(Vocabulary.pick(words.firstNames, low)));
    }

    static Masker lastName(Form form, Keys keys) {
        return fromWords(form, keys, words -> (high, low, out) -> out.add(Vocabulary.pick(words.lastNames, low)));
    }

    /** Like {@code 412 Moss Lane, Adaville, OR 97203}. */
    static Masker address(Form form, Keys keys) {
        return fromWords(
                form,
                keys,
                words -> (high, low, out) -> out.digits(100 + (int) (high >>> 48) % 900, 3)
                        .add(' ')
                        .add(Vocabulary.pick(words.lastNames, low))
                        .add(' ')
                        .add(Vocabulary.pick(words.streetSuffixes, low >>> 16))
                        .addAscii(", ")
                        .add(Vocabulary.pick(words.firstNames, low >>> 32))
                        .add(Vocabulary.pick(words.citySuffixes, low >>> 44))
                        .addAscii(", ")
                        .add(Vocabulary.pick(words.states, high))
                        .add(' ')
                        .digits((int) (high >>> 20) & 0xfffffff, 5));
    }

    /**
     * Like {@code +1-415-555-0142}: North America reserves 555-0100 to 555-0199 for fiction. Only digits in a short
     * column.
     */
    static Masker phone(Form form, Keys keys) {
        int size = form.room(7);
        return fromHash(form, keys, Masker.Distinct.NO, "", (high, low, out) -> {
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
    static Masker text(Form form, Keys keys) {
        return text(form, keys, Vocabulary.get().filler, Vocabulary.get().fingerprint);
    }

    static Masker text(Form form, Keys keys, byte[][] filler, String basis) {
        int size = form.room(1);
        int[] lengths = Stream.of(filler)
                .mapToInt(word -> Output.characters(word, 0, word.length))
                .toArray();
        ValueMask mask = (line, from, to, out) -> {
            int length = Math.min(Output.characters(line, from, to), size);
            Keys.Hash hash = keys.hash(line, from, to);
            int start = out.length();
            long bits = hash.low();
            do {
                for (int written = 0; written <= length; ) {
                    bits = nextBits(bits) + hash.high();
                    int word = Vocabulary.index(filler, bits >>> 44);
                    out.add(filler[word]).add(' ');
                    written += lengths[word] + 1;
                }
                out.fit(start, length);
            } while (length > 0 && out.retractIfEqual(start, line, from, to));
        };
        return new Masker(mask, Masker.Distinct.NO, basis);
    }

    private static Masker fromWords(Form form, Keys keys, Function<Vocabulary, Writer> writer) {
        form.room(1);
        Vocabulary words = Vocabulary.get();
        return fromHash(form, keys, Masker.Distinct.NO, words.fingerprint, writer.apply(words));
    }

    /** An empty text stays empty. A result that happens to equal the original is generated again. */
    static Masker fromHash(Form form, Keys keys, Masker.Distinct distinct, String basis, Writer writer) {
        int size = form.size();
        ValueMask mask = (line, from, to, out) -> {
            if (from == to) {
                return;
            }
            int start = out.length();
            Keys.Hash hash = keys.hash(line, from, to);
            for (int draw = 1; ; draw++) {
                writer.write(hash.high(), hash.low(), out);
                out.fit(start, size);
                if (draw == MOST_DRAWS || !out.retractIfEqual(start, line, from, to)) {
                    return;
                }
                hash = keys.encrypt(hash.high(), hash.low());
            }
        };
        return new Masker(mask, distinct, basis);
    }

    /** A step of Knuth's linear congruential generator. Unlike the JDK's quick ones, it is the same in every version. */
    private static long nextBits(long bits) {
        return bits * 6364136223846793005L + 1442695040888963407L;
    }
}
