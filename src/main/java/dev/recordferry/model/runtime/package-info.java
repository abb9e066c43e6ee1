/** TODO. */
@NullMarked
package dev.recordferry.model.runtime;

import org.jspecify.annotations.NullMarked;
