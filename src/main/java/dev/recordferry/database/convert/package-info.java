/**
 * Converts table definitions and values between engines, and holds the text formats of values that several engines
 * share. Start with {@link dev.recordferry.database.convert.SchemaTranslation}.
 */
@NullMarked
package dev.recordferry.database.convert;

import org.jspecify.annotations.NullMarked;
