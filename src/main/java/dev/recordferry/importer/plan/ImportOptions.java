package dev.recordferry.importer.plan;

/**
 * The options of one import.
 *
 * @param adopt whether it may write to tables that it has not written before and that hold rows
 * @param resync whether to start again from the newest full run, and remove the rows that the source lacks
 */
public record ImportOptions(boolean adopt, boolean resync, boolean dryRun) {
    public static final ImportOptions SCHEDULED = new ImportOptions(false, false, false);
}
