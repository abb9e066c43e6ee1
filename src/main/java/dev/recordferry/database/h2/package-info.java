/** The H2 engine, as a source and as a target. */
@NullMarked
package dev.recordferry.database.h2;

import org.jspecify.annotations.NullMarked;
