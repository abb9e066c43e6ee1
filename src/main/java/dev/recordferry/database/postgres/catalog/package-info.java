/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.catalog;

import org.jspecify.annotations.NullMarked;
