/**
 * What RecordFerry asks of a database. Start with {@link dev.recordferry.database.Engine}, which opens a {@link
 * dev.recordferry.database.Database}: an export reads its {@code Snapshot}, and an import writes to its {@code Target}.
 * Each engine has a package below this one, and the other subpackages hold what engines share.
 */
@NullMarked
package dev.recordferry.database;

import org.jspecify.annotations.NullMarked;
