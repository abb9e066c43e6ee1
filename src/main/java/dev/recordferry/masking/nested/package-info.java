/** Masks the values inside JSON, hstore and composite values. Start with {@link JsonMask}. */
@NullMarked
package dev.recordferry.masking.nested;

import org.jspecify.annotations.NullMarked;
