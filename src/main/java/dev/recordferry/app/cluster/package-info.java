/** TODO. */
@NullMarked
package dev.recordferry.app.cluster;

import org.jspecify.annotations.NullMarked;
