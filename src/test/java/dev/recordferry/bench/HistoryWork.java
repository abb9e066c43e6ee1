package dev.recordferry.bench;

/** What row history costs a writer. */
record HistoryWork(Bench<PostgresHost> bench, Figures figures) {
    void run(double scale) throws Exception {}
}
