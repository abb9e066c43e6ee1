package dev.recordferry.importer.plan;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TableSelection;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.UserType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A run does not say which table a large object belongs to. So an importer that leaves out a table with a column of oids
 * must be told whether to take all large objects or none.
 */
final class LargeObjectChoice {
    private LargeObjectChoice() {}

    static void require(ImportPlan plan, ImporterSettings settings) {
        TableSelection types = settings.pipeline().types();
        boolean arriving = plan.tables().stream()
                .filter(table -> table.sourceName().equals(VirtualTables.LARGE_OBJECTS))
                .anyMatch(table -> table.files().stream().anyMatch(file -> !file.deletes()));
        boolean named = Stream.concat(types.included().stream(), types.lifted().stream())
                .anyMatch(pattern -> !pattern.glob()
                        && !pattern.select(List.of(VirtualTables.LARGE_OBJECTS)).isEmpty());
        if (!arriving || named) {
            return;
        }
        Catalog catalog = plan.newest().catalog();
        Set<TableName> chosen = types.choose(plan.newest().listings()).chosen();
        Set<String> oidTypes = oidTypes(catalog);
        List<String> leftOut = catalog.tables().stream()
                .filter(table -> !chosen.contains(table.name()) && !VirtualTables.isVirtual(table.name()))
                .flatMap(table -> table.columns().stream()
                        .filter(column -> !column.withheld()
                                && oidTypes.contains(baseName(column.type().sql())))
                        .map(column -> table.name() + "." + column.name()))
                .toList();
        if (!leftOut.isEmpty()) {
            throw new SettingsException(
                    settings.pipeline().key() + " leaves out " + Wording.list(leftOut)
                            + ", but would import the large objects that are referred to there",
                    "Add pg_largeobject to its excludedTypes to import no large objects, or !pg_largeobject to import"
                            + " all. To import only the others, leave that out of the export.");
        }
    }

    /** With the domains over them, which the catalog lists after their base types. */
    private static Set<String> oidTypes(Catalog catalog) {
        Set<String> names = new HashSet<>(Set.of("oid", "lo"));
        for (UserType type : catalog.types()) {
            String base =
                    type.definition().replaceFirst("^AS ", "").replaceFirst("(?s) (DEFAULT|NOT NULL|CONSTRAINT).*", "");
            if (type.kind() == UserType.Kind.DOMAIN && names.contains(baseName(base))) {
                names.add(type.name().name());
            }
        }
        return names;
    }

    /** Without the schema, quotes and array brackets. */
    private static String baseName(String type) {
        return StringUtils.strip(type.substring(type.lastIndexOf('.') + 1), "\"[]");
    }
}
