/** TODO. */
@NullMarked
package dev.recordferry.importer.plan;

import org.jspecify.annotations.NullMarked;
