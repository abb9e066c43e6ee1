package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.convert.ArrayText;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The rule {@code blank}: an empty or zero value of the type, formatted as the engine returns it. */
final class BlankRule {
    private static final Pattern NUMBER = Pattern.compile("-?\\d++(?:\\.\\d++)?(?:e[+-]?\\d++)?");

    private BlankRule() {}

    static Masker of(Form form) {
        return switch (form.kind()) {
            case TEXT, PADDED_TEXT -> Masker.constant("");
            case BOOLEAN -> Masker.constant("f");
            case INTEGER, DECIMAL, FLOAT -> Masker.constant(Spelling.of("0", form));
            case BINARY ->
                form.name().equals("vector")
                        ? fromValue(value -> StringUtils.rightPad("\\x", value.length(), '0'))
                        : Masker.constant(Spelling.of("\\x", form));
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> Masker.constant(Spelling.of("1970-01-02", form));
            case TIME -> Masker.constant("00:00:00");
            case UUID -> Masker.constant("00000000-0000-0000-0000-000000000000");
            case JSON, JSONB -> Masker.constant("{}");
            case INET -> Masker.constant(form.name().equals("inet6") ? "::" : "0.0.0.0");
            case ENUM -> Masker.constant(form.labels().stream().findFirst().orElseThrow(form::unsuited));
            case OTHER -> other(form);
        };
    }

    /** NULL for a composite's member whose type has no blank value. */
    static Masker of(Form.Member member) {
        Form form = member.form();
        if (member.column().type().array()) {
            return Masker.constant("{}");
        }
        if (form.kind() == DataType.Kind.PADDED_TEXT && form.type().size() != null) {
            return Masker.constant(" ".repeat(form.size()));
        }
        try {
            return of(form);
        } catch (Unsuited unknownType) {
            return Masker.constant(null);
        }
    }

    private static Masker other(Form form) {
        if (form.geometry()) {
            return fromValue(value -> Geometry.replace(value, form, coordinate -> 0));
        }
        if (!form.members().isEmpty()) {
            List<Form.Member> members = form.members();
            List<ValueMask> masks =
                    members.stream().map(BlankRule::of).map(Masker::mask).toList();
            List<DataType> types =
                    members.stream().map(Form.Member::column).map(Column::type).toList();
            return new Masker(new CompositeMask(masks), Masker.Distinct.NO, types.toString());
        }
        return switch (form.name()) {
            case "tsvector", "tsquery", "hstore", "ltree", "set" -> Masker.constant("");
            case "xml" -> Masker.constant("<masked/>");
            case "range" -> Masker.constant("empty");
            case "multirange" -> Masker.constant("{}");
            case "interval" -> fromValue(value -> value.startsWith("INTERVAL") ? intervalLiteral(value) : "00:00:00");
            case "time" -> Masker.constant("00:00:00+00");
            case "money" -> Masker.constant("$0.00");
            case "oid", "xid", "xid8", "cid" -> Masker.constant("0");
            case "pg_lsn" -> Masker.constant("0/0");
            case "jsonpath" -> Masker.constant("$");
            case "cidr" -> Masker.constant("0.0.0.0/32");
            case "line" -> Masker.constant("{0,1,0}");
            case "cube" -> Masker.constant("(0)");
            case "sparsevec" -> fromValue(value -> "{}" + value.substring(value.indexOf('/')));
            case "bit", "macaddr", "macaddr8" -> fromValue(value -> value.replaceAll("\\p{XDigit}", "0"));
            case "point", "lseg", "box", "path", "polygon", "circle", "tid", "vector", "halfvec" ->
                fromValue(value -> NUMBER.matcher(value).replaceAll("0"));
            case "row" ->
                fromValue(value -> "(" + ",".repeat(ArrayText.fields(value).size() - 1) + ")");
            default -> throw form.unsuited();
        };
    }

    /** Such as {@code INTERVAL '0 00:00' DAY TO MINUTE}. */
    private static String intervalLiteral(String value) {
        String fields = requireNonNull(StringUtils.substringBetween(value, "'"));
        return value.replace(
                fields,
                fields.replaceAll("^-|\\.\\d+", "").replaceAll("\\d+", "0").replaceAll("([ :])0", "$100"));
    }

    private static Masker fromValue(ValueMask.OfText mask) {
        return new Masker(mask, Masker.Distinct.NO);
    }
}
