package dev.recordferry.database.keep;

import dev.recordferry.config.ImporterSettings.OnKeptKey;
import dev.recordferry.database.KeepRules.Imported;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * When tables are replaced, preserves the target's own rows that refer to a kept row, at any depth, and the parents that
 * those and the kept rows need. A parent brings no further children.
 */
record SurvivingRows(TargetRows target) {
    void exemptFromDelete(Report report) {
        List<TableName> roots = target.withKeep();
        List<TableName> replaced = target.rules().tables().keySet().stream()
                .filter(this::losesRows)
                .toList();
        List<TableName> relevant =
                target
                        .graph()
                        .connectedGroups(Stream.concat(roots.stream(), replaced.stream())
                                .distinct()
                                .toList())
                        .stream()
                        .filter(group -> group.stream().anyMatch(replaced::contains))
                        .flatMap(List::stream)
                        .filter(roots::contains)
                        .toList();
        RowClosure surviving = new RowClosure(target, false);
        relevant.forEach(table -> target.graph().to(table).forEach(key -> addChildrenOfKept(surviving, key)));
        surviving.descend(this::isOwn);
        for (TableName table : relevant) {
            target.graph()
                    .from(table)
                    .forEach(key ->
                            surviving.addParents(key, target.keptValues(table, key.columns(), "TRUE"), isNeeded(key)));
        }
        surviving.ascend(this::isNeeded);
        List<String> exempt = new ArrayList<>();
        for (RowSet rows : surviving.sets()) {
            long count = replaced.contains(rows.table()) ? exemptFromDelete(rows) : 0;
            if (count > 0) {
                exempt.add(Wording.count(count, "row") + " of " + rows.table());
            }
        }
        if (!exempt.isEmpty()) {
            report.line("Left in place, since they belong to kept rows: " + String.join(", ", exempt) + ".");
        }
    }

    private boolean losesRows(TableName table) {
        return target.settings(table).replaced()
                && !target.settings(table).created()
                && (target.dialect().clears(table)
                        || target.dialect().deletes(table).isPresent());
    }

    /** Returns how many staged deletes it withdrew. */
    private long exemptFromDelete(RowSet rows) {
        TableName table = rows.table();
        if (target.dialect().clears(table)) {
            target.dialect().exemptFromDelete(table, rows::contains);
            return 0;
        }
        KeepDialect.Staged deletes = target.dialect().deletes(table).orElseThrow();
        String exempt = rows.contains(deletes.fields(deletes.table(), target.key(table)));
        return target.sql(table).run("DELETE FROM " + deletes.table() + " WHERE " + exempt);
    }

    /** The source's rows may refer to a shared row too, so of its children only those count that cannot be theirs. */
    private void addChildrenOfKept(RowClosure surviving, ForeignKey key) {
        String shared = isShared(key.parent());
        surviving.addChildren(key, target.keptValues(key.parent(), key.referenced(), "NOT " + shared), isOwn(key));
        boolean keysKnown = target.imported(key.child())
                .map(child -> child.complete() && !child.mapping().keyColumns().isEmpty())
                .orElse(true);
        String certain = keysKnown ? "TRUE" : target.inGap(key.child());
        surviving.addChildren(
                key, target.keptValues(key.parent(), key.referenced(), shared), isOwn(key) + " AND " + certain);
    }

    private String isShared(TableName table) {
        Set<String> keys = target.rules().sharedKeys().get(table);
        if (keys != null) {
            return keys.isEmpty()
                    ? "FALSE"
                    : "(" + target.keyText(table) + " IN (" + Sql.join(keys, Sql::literal) + "))";
        }
        boolean mayShare = target.settings(table).onKeptKey() == OnKeptKey.SHARE
                && !target.key(table).isEmpty();
        return mayShare ? "(NOT " + target.inGap(table) + ")" : "FALSE";
    }

    /** With no key, rows are the source's if any of the source's refers to the same parent. */
    private String isOwn(ForeignKey foreignKey) {
        TableName child = foreignKey.child();
        Imported imported = target.imported(child).orElse(null);
        if (imported == null) {
            return "TRUE";
        }
        List<String> key = target.key(child);
        return "NOT %s AND NOT %s AND NOT %s"
                .formatted(
                        target.kept(child),
                        target.upserted(child, key.isEmpty() ? foreignKey.columns() : key),
                        target.deletedAtSource(child));
    }

    /** A parent is not needed if one of the source's rows takes its place. */
    private String isNeeded(ForeignKey key) {
        return "NOT " + target.kept(key.parent()) + " AND NOT " + target.upserted(key.parent(), key.referenced());
    }
}
