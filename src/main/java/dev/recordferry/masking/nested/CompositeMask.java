package dev.recordferry.masking.nested;

import dev.recordferry.database.convert.ArrayText;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.masking.value.ValueMask;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Masks the members of a composite value such as {@code (1,,"a b")}, each with the mask at its position. */
public record CompositeMask(List<ValueMask> members) implements ValueMask.OfText {
    @Override
    public String apply(String row) {
        List<@Nullable String> values = ArrayText.fields(row);
        if (values.size() != members.size()) {
            throw new UnsuitableRuleException("a value does not have the members of its type");
        }
        StringJoiner out = new StringJoiner(",", "(", ")");
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            out.add(ArrayText.formatField(value == null ? null : members.get(i).apply(value)));
        }
        return out.toString();
    }
}
