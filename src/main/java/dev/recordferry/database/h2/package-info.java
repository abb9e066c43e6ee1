/** H2 as a source and as a target. Start with {@link H2Database}, which opens the parts in the subpackages. */
@NullMarked
package dev.recordferry.database.h2;

import org.jspecify.annotations.NullMarked;
