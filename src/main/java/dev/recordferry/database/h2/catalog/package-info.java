/**
 * Reads the definitions of H2's tables, domains and sequences, and the database's identity. Start with {@link
 * TableCatalog}.
 */
@NullMarked
package dev.recordferry.database.h2.catalog;

import org.jspecify.annotations.NullMarked;
