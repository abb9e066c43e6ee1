/**
 * Guesses whether a column or field is personal, from its name, its type and sampled values. Start with {@link
 * Classifier}.
 */
@NullMarked
package dev.recordferry.masking.classify;

import org.jspecify.annotations.NullMarked;
