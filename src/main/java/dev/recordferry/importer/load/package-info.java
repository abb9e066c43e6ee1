/** TODO. */
@NullMarked
package dev.recordferry.importer.load;

import org.jspecify.annotations.NullMarked;
