package dev.recordferry.masking.rules;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.convert.ArrayText;
import dev.recordferry.masking.nested.CompositeMask;
import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.masking.value.ValueMask;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.DataType;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The rule {@code blank}: an empty or zero value of the type, formatted as the engine returns it. */
final class BlankRule {
    private static final Pattern NUMBER = Pattern.compile("-?\\d++(?:\\.\\d++)?(?:e[+-]?\\d++)?");

    private BlankRule() {}

    static CompiledRule of(ValueType type) {
        return switch (type.kind()) {
            case TEXT, PADDED_TEXT -> CompiledRule.constant("");
            case BOOLEAN -> CompiledRule.constant("f");
            case INTEGER, DECIMAL, FLOAT -> CompiledRule.constant(ConstantFormat.format("0", type));
            case BINARY ->
                type.name().equals("vector")
                        ? fromValue(value -> StringUtils.rightPad("\\x", value.length(), '0'))
                        : CompiledRule.constant(ConstantFormat.format("\\x", type));
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> CompiledRule.constant(ConstantFormat.format("1970-01-02", type));
            case TIME -> CompiledRule.constant("00:00:00");
            case UUID -> CompiledRule.constant("00000000-0000-0000-0000-000000000000");
            case JSON, JSONB -> CompiledRule.constant("{}");
            case INET -> CompiledRule.constant(type.name().equals("inet6") ? "::" : "0.0.0.0");
            case ENUM ->
                CompiledRule.constant(type.labels().stream().findFirst().orElseThrow(type::unsupported));
            case OTHER -> other(type);
        };
    }

    /** NULL for a composite's member whose type has no blank value. */
    static CompiledRule of(ValueType.Member member) {
        ValueType type = member.type();
        if (member.column().type().array()) {
            return CompiledRule.constant("{}");
        }
        if (type.kind() == DataType.Kind.PADDED_TEXT && type.dataType().size() != null) {
            return CompiledRule.constant(" ".repeat(type.size()));
        }
        try {
            return of(type);
        } catch (UnsuitableRuleException unknownType) {
            return CompiledRule.constant(null);
        }
    }

    private static CompiledRule other(ValueType type) {
        if (type.geometry()) {
            return fromValue(value -> WkbGeometry.replace(value, type, coordinate -> 0));
        }
        if (!type.members().isEmpty()) {
            List<ValueType.Member> members = type.members();
            List<ValueMask> masks =
                    members.stream().map(BlankRule::of).map(CompiledRule::mask).toList();
            List<DataType> types =
                    members.stream().map(each -> each.column().type()).toList();
            return new CompiledRule(new CompositeMask(masks), CompiledRule.Distinct.NO, types.toString());
        }
        return switch (type.name()) {
            case "tsvector", "tsquery", "hstore", "ltree", "set" -> CompiledRule.constant("");
            case "xml" -> CompiledRule.constant("<masked/>");
            case "range" -> CompiledRule.constant("empty");
            case "multirange" -> CompiledRule.constant("{}");
            case "interval" -> fromValue(value -> value.startsWith("INTERVAL") ? intervalLiteral(value) : "00:00:00");
            case "time" -> CompiledRule.constant("00:00:00+00");
            case "money" -> CompiledRule.constant("$0.00");
            case "oid", "xid", "xid8", "cid" -> CompiledRule.constant("0");
            case "pg_lsn" -> CompiledRule.constant("0/0");
            case "jsonpath" -> CompiledRule.constant("$");
            case "cidr" -> CompiledRule.constant("0.0.0.0/32");
            case "line" -> CompiledRule.constant("{0,1,0}");
            case "cube" -> CompiledRule.constant("(0)");
            case "sparsevec" -> fromValue(value -> "{}" + value.substring(value.indexOf('/')));
            case "bit", "macaddr", "macaddr8" -> fromValue(value -> value.replaceAll("\\p{XDigit}", "0"));
            case "point", "lseg", "box", "path", "polygon", "circle", "tid", "vector", "halfvec" ->
                fromValue(value -> NUMBER.matcher(value).replaceAll("0"));
            case "row" ->
                fromValue(value -> "(" + ",".repeat(ArrayText.fields(value).size() - 1) + ")");
            default -> throw type.unsupported();
        };
    }

    /** Such as {@code INTERVAL '0 00:00' DAY TO MINUTE}. */
    private static String intervalLiteral(String value) {
        String fields = requireNonNull(StringUtils.substringBetween(value, "'"));
        return value.replace(
                fields,
                fields.replaceAll("^-|\\.\\d+", "").replaceAll("\\d+", "0").replaceAll("([ :])0", "$100"));
    }

    private static CompiledRule fromValue(ValueMask.OfText mask) {
        return new CompiledRule(mask, CompiledRule.Distinct.NO);
    }
}
