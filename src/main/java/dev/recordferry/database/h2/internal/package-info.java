/**
 * The only code that uses H2's internal classes, apart from the history trigger. Review it when you upgrade
 * H2. Start with {@link H2Type} for types and values, or {@link H2Internals} for sessions, files and the version check.
 */
@NullMarked
package dev.recordferry.database.h2.internal;

import org.jspecify.annotations.NullMarked;
