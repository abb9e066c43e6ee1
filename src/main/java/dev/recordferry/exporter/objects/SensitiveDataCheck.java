package dev.recordferry.exporter.objects;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.masking.Masks;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedMask;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Says why a definition should not leave the source unread. A finding continues the object's name, and quotes nothing. */
final class SensitiveDataCheck {
    private static final Set<String> UNMASKED = Set.of("keep", AppliedMask.NO_RULE);

    private final boolean masking;
    private final Map<TableName, Set<String>> maskedColumns = new HashMap<>();

    SensitiveDataCheck(Catalog exported, Masks masks) {
        masking = masks.enforced();
        exported.tables()
                .forEach(table -> maskedColumns.put(
                        table.name(),
                        masks.of(table.name()).describe().stream()
                                .filter(mask -> !UNMASKED.contains(mask.rule()))
                                .map(SensitiveDataCheck::name)
                                .collect(toSet())));
    }

    /** @param tables those that the object uses */
    Optional<String> object(ObjectId id, Definition definition, List<TableName> tables) {
        boolean comment = id.kind().contains("comment");
        Optional<String> finding = Credentials.find(definition, comment)
                .map(what -> "holds " + what)
                .or(() -> comment
                        ? Optional.empty()
                        : NetworkCalls.find(definition, id.kind().contains("trigger")));
        if (finding.isPresent() || !masking) {
            return finding;
        }
        Set<String> masked = tables.stream()
                .flatMap(table -> maskedColumns.getOrDefault(table, Set.of()).stream())
                .collect(toSet());
        return PersonalData.find(definition)
                .or(() -> PersonalData.comparedColumn(definition, comment ? Set.of() : masked)
                        .map(column -> "holds a value of the masked column " + column));
    }

    /** For a default, check, index, label or inline comment. The masks have already removed those that quote a masked column's values. */
    Optional<String> expression(ObjectId id, String text, String engine) {
        Definition definition = new Definition(text, engine);
        if (id.kind().contains("comment")) {
            return object(id, definition, List.of());
        }
        if (id.kind().equals(CatalogExpressions.LABELS)) {
            return Credentials.find(definition, true)
                    .map(what -> "holds " + what + " (to leave it out, exclude the tables that use it too)");
        }
        return Credentials.find(definition, !id.kind().startsWith(CatalogExpressions.DEFAULT))
                .map(what -> "holds " + what)
                .or(() -> NetworkCalls.find(definition, false));
    }

    /** Of the column, or of the field within it. */
    private static String name(AppliedMask mask) {
        String path = mask.withoutGroup().path();
        return (path.isEmpty() ? mask.column() : StringUtils.substringAfterLast(path, "/")).toLowerCase(Locale.ROOT);
    }
}
