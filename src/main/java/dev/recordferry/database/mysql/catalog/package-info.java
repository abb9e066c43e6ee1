/**
 * Reads the definitions of MySQL's tables and the server's replication state, and encodes each type's values. Start with {@link dev.recordferry.database.mysql.catalog.TableCatalog}.
 */
@NullMarked
package dev.recordferry.database.mysql.catalog;

import org.jspecify.annotations.NullMarked;
