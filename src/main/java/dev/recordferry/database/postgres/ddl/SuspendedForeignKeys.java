package dev.recordferry.database.postgres.ddl;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.apply.ViolationCollector;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;

/** Foreign keys that are dropped for part of a transaction. Readers of their tables wait until it ends. */
public final class SuspendedForeignKeys {
    private static final String NAME_TAKEN = "42710";

    private final Sql sql;
    private final List<ForeignKey> dropped = new ArrayList<>();

    public SuspendedForeignKeys(Sql sql) {
        this.sql = sql;
    }

    public void drop(List<ForeignKey> keys) {
        for (ForeignKey key : keys) {
            if (!dropped.contains(key)) {
                sql.run("ALTER TABLE " + Sql.quote(key.on().name()) + " DROP CONSTRAINT " + Sql.quote(key.name()));
                dropped.add(key);
            }
        }
    }

    public List<ForeignKey> dropped() {
        return dropped;
    }

    /** Adds them back, unless they have come back under their name. One whose columns or parent key are gone is told. */
    public void restore(ViolationCollector blockers, Report report) {
        for (ForeignKey key : dropped) {
            sql.tryStatement("ALTER TABLE " + Sql.quote(key.on().name()) + " ADD CONSTRAINT " + Sql.quote(key.name())
                            + " " + key.definition())
                    .ifPresent(failed -> {
                        if (failed.state().startsWith("23")) {
                            blockers.findOrThrow(
                                    failed,
                                    Violation.Kind.MISSING_PARENT,
                                    key.child(),
                                    key.columns(),
                                    key.parent().toString(),
                                    key.columns(),
                                    key.match().orphans(key.on().own(), key.to().own()));
                        } else if (!failed.state().startsWith("42")
                                || failed.state().equals("42501")) {
                            throw failed;
                        } else if (!failed.state().equals(NAME_TAKEN)) {
                            report.line("The foreign key " + key.name() + " of " + key.child()
                                    + " no longer fits the definitions, and is gone: "
                                    + Connections.said(failed.reason()) + ".");
                        }
                    });
        }
        dropped.clear();
    }
}
