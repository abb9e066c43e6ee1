package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.jdbc.Sql;

/** What the parts of an import share: the connection of its transaction, and what is known and found through it. */
public record ImportSession(
        Sql sql, TargetTables tables, TempTables temps, WriteSafetyCheck guards, ViolationCollector blockers) {}
