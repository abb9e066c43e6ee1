/** TODO. */
@NullMarked
package dev.recordferry.app.schedule;

import org.jspecify.annotations.NullMarked;
