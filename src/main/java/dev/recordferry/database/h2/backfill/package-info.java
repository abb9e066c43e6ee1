/** Backfills on H2. Start with {@link H2Backfill}. */
@NullMarked
package dev.recordferry.database.h2.backfill;

import org.jspecify.annotations.NullMarked;
