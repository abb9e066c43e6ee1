/**
 * The validated settings, and the matching of their table patterns. Start with {@link dev.recordferry.config.Settings}.
 */
@NullMarked
package dev.recordferry.config;

import org.jspecify.annotations.NullMarked;
