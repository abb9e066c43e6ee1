package dev.recordferry.masking.rules;

import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.CompiledRule.Distinct;
import dev.recordferry.masking.value.MaskKeys;
import dev.recordferry.masking.value.ValueMask;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.DataType;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The rules {@code hash}, {@code uuid} and {@code ip}. */
final class IdentifierRules {
    static final Pattern UUID_TEXT = Pattern.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private static final Pattern BINARY_SIZE = Pattern.compile("\\((\\d{1,9})\\)");
    private static final HexFormat HEX = HexFormat.of();
    private static final long VERSION = 0xf000L;
    private static final long VARIANT = 3L << 62;
    private static final int HASH_BYTES = 16;
    private static final int MAC_BITS = 48;
    private static final int LONGEST_IPV4 = "10.255.255.255".length();
    private static final int LONGEST_IPV6 = 38;

    private IdentifierRules() {}

    static CompiledRule hash(ValueType type, MaskKeys keys) {
        return switch (type.kind()) {
            case INTEGER -> NumberRules.hashOfInteger(type, keys);
            case DECIMAL -> NumberRules.digits(type, keys);
            case UUID -> uuid(type, keys);
            case INET -> CompiledRule.ofText(Distinct.BY_HASH, value -> ipv6(keys.hash(value)));
            case BINARY -> {
                int bytes = Math.min(HASH_BYTES, binarySize(type));
                ValueMask.OfText mask = value -> ConstantFormat.format("\\x" + hex(keys.hash(value), 2 * bytes), type);
                yield new CompiledRule(mask, Distinct.byLongHashIf(bytes >= Long.BYTES));
            }
            case OTHER -> hashOfOther(type, keys);
            default -> {
                int size = type.requireLength(1);
                ValueMask.OfText mask = value -> value.isEmpty() ? value : hex(keys.hash(value), size);
                yield new CompiledRule(mask, Distinct.byLongHashIf(size >= 2 * Long.BYTES));
            }
        };
    }

    /** For the other types that unique columns often have. */
    private static CompiledRule hashOfOther(ValueType type, MaskKeys keys) {
        boolean bits = type.name().equals("bit");
        ValueMask.OfText mask = switch (type.name()) {
            case "macaddr", "macaddr8" ->
                value -> HexFormat.ofDelimiter(":")
                        .formatHex(HEX.parseHex(hex(keys.hash(value), (value.length() + 1) / 3 * 2)));
            case "cidr" -> value -> ipv6(keys.hash(value)) + "/128";
            case "ltree" -> value -> hex(keys.hash(value), 2 * HASH_BYTES);
            case "bit" ->
                value -> {
                    String word = Long.toBinaryString(keys.hash(value).low());
                    return StringUtils.rightPad("", value.length(), StringUtils.leftPad(word, Long.SIZE, '0'));
                };
            default -> throw type.unsupported();
        };
        return new CompiledRule(mask, Distinct.byHashIf(!bits || binarySize(type) >= MAC_BITS));
    }

    /** The maximum length of a binary type, which only its SQL declaration has. */
    static int binarySize(ValueType type) {
        Matcher size = BINARY_SIZE.matcher(type.sql());
        return size.find() ? Integer.parseInt(size.group(1)) : Integer.MAX_VALUE;
    }

    /** A UUID in a text is masked like one in its own type. Any other text becomes a UUID too. */
    static CompiledRule uuid(ValueType type, MaskKeys keys) {
        if (type.text()) {
            type.requireLength(36);
        } else if (type.kind() != DataType.Kind.UUID) {
            throw type.unsupported();
        }
        ValueMask mask = ValueMask.ofText(value -> {
            if (UUID_TEXT.matcher(value).matches()) {
                return swap(UUID.fromString(value), keys).toString();
            }
            MaskKeys.Hash hash = keys.hash(value);
            return value.isEmpty()
                    ? value
                    : new UUID((hash.high() & ~VERSION) | 0x4000, (hash.low() & ~VARIANT) | Long.MIN_VALUE).toString();
        });
        return new CompiledRule(mask, type.text() ? Distinct.BY_HASH : Distinct.ONE_TO_ONE);
    }

    /** Encrypts until the version and the variant are the original's, which is one-to-one. */
    private static UUID swap(UUID id, MaskKeys keys) {
        MaskKeys.Hash block = new MaskKeys.Hash(id.getMostSignificantBits(), id.getLeastSignificantBits());
        do {
            block = keys.encrypt(block.high(), block.low());
        } while (((block.high() ^ id.getMostSignificantBits()) & VERSION) != 0
                || ((block.low() ^ id.getLeastSignificantBits()) & VARIANT) != 0);
        return new UUID(block.high(), block.low());
    }

    /** An address of the same family that the internet does not route. */
    static CompiledRule ip(ValueType type, MaskKeys keys) {
        boolean inet = type.kind() == DataType.Kind.INET;
        int size = inet ? LONGEST_IPV6 : type.requireLength(LONGEST_IPV4);
        ValueMask mask = ValueMask.ofText(value -> {
            MaskKeys.Hash hash = keys.hash(value);
            String address = value.contains(":") && size >= LONGEST_IPV6
                    ? ipv6(hash)
                    : "10." + (hash.low() & 255) + "." + ((hash.low() >>> 8) & 255) + "." + ((hash.low() >>> 16) & 255);
            String prefix = inet && value.contains("/") ? value.substring(value.indexOf('/')) : "";
            return value.isEmpty() ? value : address + prefix;
        });
        return new CompiledRule(mask, Distinct.NO);
    }

    /** No group is zero, so the address has only one text form. */
    private static String ipv6(MaskKeys.Hash hash) {
        StringBuilder address = new StringBuilder("2001:db8");
        for (int i = 0; i < 6; i++) {
            long group = ((i < 3 ? hash.high() : hash.low()) >>> (16 * (i % 3))) & 0xffff;
            address.append(':').append(Long.toHexString(Math.max(1, group)));
        }
        return address.toString();
    }

    private static String hex(MaskKeys.Hash hash, int most) {
        return StringUtils.left(hash.hex(), most);
    }
}
