package dev.recordferry.crash;

class PostgresExportCrashIT extends ExportCrashContract {}
