/**
 * The masking rules, such as {@code email} and {@code digits}. Start with {@link Rules}, which maps each name to its
 * implementation.
 */
@NullMarked
package dev.recordferry.masking.rules;

import org.jspecify.annotations.NullMarked;
