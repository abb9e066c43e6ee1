/**
 * Reads the definitions of PostgreSQL's tables, types and sequences, and the server's replication state. Start with {@link dev.recordferry.database.postgres.catalog.TableCatalog}.
 */
@NullMarked
package dev.recordferry.database.postgres.catalog;

import org.jspecify.annotations.NullMarked;
