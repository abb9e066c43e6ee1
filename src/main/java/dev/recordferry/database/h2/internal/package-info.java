/**
 * The only code that uses H2's internal classes, apart from the history trigger. Review it when you upgrade H2. {@link dev.recordferry.database.h2.internal.H2Type} covers types and values, and {@link dev.recordferry.database.h2.internal.H2Internals} sessions, files and the version check.
 */
@NullMarked
package dev.recordferry.database.h2.internal;

import org.jspecify.annotations.NullMarked;
