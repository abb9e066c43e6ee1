/**
 * Connections to PostgreSQL: session settings, errors, advisory locks and COPY. Start with {@link
 * dev.recordferry.database.postgres.connection.Connections}.
 */
@NullMarked
package dev.recordferry.database.postgres.connection;

import org.jspecify.annotations.NullMarked;
