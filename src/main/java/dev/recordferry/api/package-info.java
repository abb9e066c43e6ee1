/**
 * The interfaces that users implement, such as {@link dev.recordferry.api.SaveFilter}. Filters and masking rules are
 * found by {@link java.util.ServiceLoader}, on the class path and in {@code plugins/}.
 */
@NullMarked
package dev.recordferry.api;

import org.jspecify.annotations.NullMarked;
