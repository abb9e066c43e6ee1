/** TODO. */
@NullMarked
package dev.recordferry.importer.verify;

import org.jspecify.annotations.NullMarked;
