/**
 * Works out how a target table must change to match the source, for all SQL engines. Start with {@link dev.recordferry.database.schema.SchemaDiff}; {@link dev.recordferry.database.schema.ColumnRenames} detects renamed columns.
 */
@NullMarked
package dev.recordferry.database.schema;

import org.jspecify.annotations.NullMarked;
