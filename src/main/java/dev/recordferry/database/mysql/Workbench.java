package dev.recordferry.database.mysql;

import dev.recordferry.database.Sql;

/** What the parts of an import share: the connection of its transaction, and what is known and found through it. */
record Workbench(Sql sql, TargetTables tables, TempTables temps, Guards guards, Blockers blockers) {}
