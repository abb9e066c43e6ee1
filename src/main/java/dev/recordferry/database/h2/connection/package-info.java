/** Connections to H2 files and servers: session settings, errors, and waiting for a file. Start with {@link Connections}. */
@NullMarked
package dev.recordferry.database.h2.connection;

import org.jspecify.annotations.NullMarked;
