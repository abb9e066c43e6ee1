package dev.recordferry.database.keep;

import dev.recordferry.database.KeepRules;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.runtime.Report;

/** Protects kept rows, and the target's own rows that belong to them, from the rows that are staged. */
public final class OwnRows {
    private OwnRows() {}

    /** To be called when the staged rows have the target's types, and before any is written or left out. */
    public static void protect(Sql sql, KeepDialect dialect, KeepRules rules, Report report) {
        TargetRows target = new TargetRows(sql, dialect, rules);
        KeptKeys keys = new KeptKeys(target);
        keys.requireDecision();
        keys.toMove().ifPresent(move -> move.run(report));
        keys.recordShared();
        new SurvivingRows(target).exemptFromDelete(report);
    }
}
