/**
 * Replaces personal values before they leave the source, and stops an export that might let one through. Start with
 * {@link Masks}, which an export builds once for each run.
 *
 * <p>Each subpackage uses only those after it: {@code documents} (MongoDB), {@code suggest} (what {@code check}
 * proposes), {@code policy} (which rule each column has), {@code table} (masking rows), {@code classify}, {@code rules}
 * (what each rule does to a value), {@code nested} and {@code value}.
 */
@NullMarked
package dev.recordferry.masking;

import org.jspecify.annotations.NullMarked;
