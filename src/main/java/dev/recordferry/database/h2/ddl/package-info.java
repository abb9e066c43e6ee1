/** Creates and alters the tables of an H2 target. Start with {@link H2Schema}. */
@NullMarked
package dev.recordferry.database.h2.ddl;

import org.jspecify.annotations.NullMarked;
