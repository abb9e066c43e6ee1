/**
 * What the engines' targets share: the ledger's SQL, row counts, constraint violations and reports of lock waits. Start
 * with {@code SqlLedger}.
 */
@NullMarked
package dev.recordferry.database.write;

import org.jspecify.annotations.NullMarked;
