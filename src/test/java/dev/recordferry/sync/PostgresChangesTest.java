package dev.recordferry.sync;

class PostgresChangesTest extends ChangesContract {}
