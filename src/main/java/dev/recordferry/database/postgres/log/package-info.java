/**
 * Finds the keys of changed rows by logical decoding, for capture=log. Start with PostgresChangeLog: it manages a
 * ReplicationSlot and a Publication, and PgOutput turns their messages into keys.
 */
@NullMarked
package dev.recordferry.database.postgres.log;

import org.jspecify.annotations.NullMarked;
