/** TODO. */
@NullMarked
package dev.recordferry.app.camel;

import org.jspecify.annotations.NullMarked;
