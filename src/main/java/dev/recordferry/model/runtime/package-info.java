/**
 * What every running job needs: reporting, error propagation between threads, and memory limits. Start with {@link
 * dev.recordferry.model.runtime.Report} and {@link dev.recordferry.model.runtime.FirstFailure}.
 */
@NullMarked
package dev.recordferry.model.runtime;

import org.jspecify.annotations.NullMarked;
