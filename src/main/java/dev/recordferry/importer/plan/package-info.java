/**
 * Decides what an import has to do: which tables, from which files of which runs, and whether the target is the right
 * database. Start with {@code ImportPlanner}.
 */
@NullMarked
package dev.recordferry.importer.plan;

import org.jspecify.annotations.NullMarked;
