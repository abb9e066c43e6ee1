/** TODO. */
@NullMarked
package dev.recordferry.database.sample;

import org.jspecify.annotations.NullMarked;
