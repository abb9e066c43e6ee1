/**
 * Reads PostgreSQL tables under one exported snapshot, in parallel slices, by key or as samples. Start with
 * PostgresSnapshot.
 */
@NullMarked
package dev.recordferry.database.postgres.read;

import org.jspecify.annotations.NullMarked;
