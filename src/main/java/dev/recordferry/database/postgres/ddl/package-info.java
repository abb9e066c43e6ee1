/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.ddl;

import org.jspecify.annotations.NullMarked;
