/** What RecordFerry asks of a database engine, and the parts that engines share. Each engine has a package below this one. */
@NullMarked
package dev.recordferry.database;

import org.jspecify.annotations.NullMarked;
