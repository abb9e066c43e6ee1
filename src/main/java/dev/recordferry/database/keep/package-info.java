/**
 * Follows foreign keys from the rows that {@code keep} protects, in SQL that all engines share. Start with {@link
 * OwnRows}, which a writer calls once the rows are staged, with its {@link KeepDialect}.
 *
 * <p>{@link KeptKeys} finds kept rows whose keys the source uses too, {@link KeyMove} gives them fresh ones, and {@link
 * SurvivingRows} preserves what belongs to kept rows when a table is replaced. No statement names a work table twice,
 * which not every server allows.
 */
@NullMarked
package dev.recordferry.database.keep;

import org.jspecify.annotations.NullMarked;
