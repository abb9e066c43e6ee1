/**
 * Creates and alters the target's tables, and moves its sequences. Start with {@code SchemaSync}.
 */
@NullMarked
package dev.recordferry.importer.schema;

import org.jspecify.annotations.NullMarked;
