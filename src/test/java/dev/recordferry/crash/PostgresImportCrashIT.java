package dev.recordferry.crash;

class PostgresImportCrashIT extends ImportCrashContract {}
