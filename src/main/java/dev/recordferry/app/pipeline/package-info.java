/** TODO. */
@NullMarked
package dev.recordferry.app.pipeline;

import org.jspecify.annotations.NullMarked;
