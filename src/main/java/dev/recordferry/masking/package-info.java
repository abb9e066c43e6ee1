/** Replaces personal values before they leave the source, and stops an export that might let one through. */
@NullMarked
package dev.recordferry.masking;

import org.jspecify.annotations.NullMarked;
