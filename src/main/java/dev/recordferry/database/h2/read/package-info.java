/** Reads H2 tables in one SNAPSHOT transaction, in full or as samples. Start with H2Snapshot. */
@NullMarked
package dev.recordferry.database.h2.read;

import org.jspecify.annotations.NullMarked;
