/** TODO. */
@NullMarked
package dev.recordferry.importer.schema;

import org.jspecify.annotations.NullMarked;
