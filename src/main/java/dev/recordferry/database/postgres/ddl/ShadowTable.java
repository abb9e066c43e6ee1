package dev.recordferry.database.postgres.ddl;

import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;

/**
 * A new table while it is loaded under another name.
 *
 * @param rows how many it will get, at most
 */
record ShadowTable(Table table, TableName shadowName, long rows) {}
