/**
 * A database's set of table definitions, with its types and sequences, as a manifest stores it. Start with
 * {@link dev.recordferry.model.catalog.Catalog}.
 */
@NullMarked
package dev.recordferry.model.catalog;

import org.jspecify.annotations.NullMarked;
