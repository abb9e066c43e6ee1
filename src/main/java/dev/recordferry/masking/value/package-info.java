/**
 * What all rules are built from: the type of a value, the keyed hashes, and the interface of a mask. Start with {@link
 * ValueMask}.
 */
@NullMarked
package dev.recordferry.masking.value;

import org.jspecify.annotations.NullMarked;
