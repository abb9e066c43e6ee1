/** TODO. */
@NullMarked
package dev.recordferry.config.file;

import org.jspecify.annotations.NullMarked;
