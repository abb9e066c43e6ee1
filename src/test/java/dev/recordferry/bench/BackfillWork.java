package dev.recordferry.bench;

/** A backfill beside the ways of doing without one. */
record BackfillWork(Bench<PostgresHost> bench, Figures figures) {
    void run(double scale) throws Exception {}
}
