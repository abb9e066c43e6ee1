package dev.recordferry.database.postgres;

import dev.recordferry.database.Blocker;
import dev.recordferry.database.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Foreign keys that are dropped for part of a transaction. Readers of their tables wait until it ends. */
final class SuspendedKeys {
    private final Sql sql;
    private final List<ForeignKey> dropped = new ArrayList<>();

    SuspendedKeys(Sql sql) {
        this.sql = sql;
    }

    void drop(List<ForeignKey> keys) {
        for (ForeignKey key : keys) {
            if (!dropped.contains(key)) {
                sql.run("ALTER TABLE " + Sql.quote(key.on().name()) + " DROP CONSTRAINT " + Sql.quote(key.name()));
                dropped.add(key);
            }
        }
    }

    List<ForeignKey> dropped() {
        return dropped;
    }

    /** Adds them back, but for those that have come back under their name, or whose columns or tables are gone. */
    void restore(Blockers blockers) {
        for (ForeignKey key : dropped) {
            sql.attemptAll("ALTER TABLE " + Sql.quote(key.on().name()) + " ADD CONSTRAINT " + Sql.quote(key.name())
                            + " " + key.definition())
                    .filter(failed -> !Set.of("42710", "42703", "42P01").contains(failed.state()))
                    .ifPresent(failed -> blockers.findOrThrow(
                            failed,
                            Blocker.Kind.MISSING_PARENT,
                            key.child(),
                            key.columns(),
                            key.parent().toString(),
                            key.columns(),
                            ForeignKey.orphans(
                                    key.on().own(), key.columns(), key.to().own(), key.referenced())));
        }
        dropped.clear();
    }
}
