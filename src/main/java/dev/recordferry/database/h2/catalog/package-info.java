/** TODO. */
@NullMarked
package dev.recordferry.database.h2.catalog;

import org.jspecify.annotations.NullMarked;
