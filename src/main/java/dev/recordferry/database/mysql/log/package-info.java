/**
 * Finds the keys of changed rows in the binlog, for capture=log. Start with MySqlChangeLog: BinlogStream reads the
 * events, and BinlogChanges turns them into keys.
 */
@NullMarked
package dev.recordferry.database.mysql.log;

import org.jspecify.annotations.NullMarked;
