/** TODO. */
@NullMarked
package dev.recordferry.exporter.plan;

import org.jspecify.annotations.NullMarked;
