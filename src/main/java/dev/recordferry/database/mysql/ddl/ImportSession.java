package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.MySqlViolations;

/** The connection of an import's transaction, and the objects that work on it. */
public record ImportSession(
        Sql sql, TargetTables tables, TempTables temps, WriteSafetyCheck safetyCheck, MySqlViolations violations) {}
