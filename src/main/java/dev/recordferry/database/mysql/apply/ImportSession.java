package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.jdbc.Sql;

/** The connection of an import's transaction, and the objects that work on it. */
public record ImportSession(
        Sql sql, TargetTables tables, TempTables temps, WriteSafetyCheck guards, ViolationCollector blockers) {}
