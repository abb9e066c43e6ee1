/** TODO. */
@NullMarked
package dev.recordferry.exporter.pack;

import org.jspecify.annotations.NullMarked;
