/**
 * Decides which rule each SQL column has, and which columns stop an export or are withheld because they have none. A
 * <em>line</em> is one mask setting, such as <code>users.email=email</code>. Start with {@link ColumnDecisions}.
 */
@NullMarked
package dev.recordferry.masking.policy;

import org.jspecify.annotations.NullMarked;
