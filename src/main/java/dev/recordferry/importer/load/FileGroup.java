package dev.recordferry.importer.load;

import static java.util.stream.Collectors.groupingBy;

import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Parallel;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Files of one table and run that one worker reads, one after another. */
public record FileGroup(List<PendingFile> files) {
    /**
     * A new table's upserts form one group, so that they arrive in the source's order. That is mostly key order, in
     * which a table loads and is indexed faster. Each other file is its own group. The largest groups come first.
     */
    static List<FileGroup> of(PendingRun run, Predicate<TableName> isNew) {
        return run.files().stream()
                .collect(groupingBy(
                        file -> !file.deletes() && isNew.test(file.table()) ? file.table() : (Object) file,
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(FileGroup::new)
                .sorted(Comparator.comparingLong(FileGroup::bytes).reversed())
                .toList();
    }

    PendingFile first() {
        return files.get(0);
    }

    /** Each file is downloaded and checked while the one before is read. */
    LineReader read(Function<PendingFile, LineReader> open) {
        Iterator<PendingFile> left = files.iterator();
        return new LineReader() {
            private LineReader lines = open.apply(left.next());
            private @Nullable CompletableFuture<LineReader> prefetched = openNext();

            @Override
            public byte @Nullable [] next() {
                byte[] line = lines.next();
                while (line == null && prefetched != null) {
                    lines.close();
                    lines = Parallel.result(prefetched);
                    prefetched = openNext();
                    line = lines.next();
                }
                return line;
            }

            private @Nullable CompletableFuture<LineReader> openNext() {
                if (!left.hasNext()) {
                    return null;
                }
                PendingFile file = left.next();
                return CompletableFuture.supplyAsync(() -> open.apply(file), Parallel::inBackground);
            }

            /** Waits for a running download, which could otherwise outlive the temporary folder. */
            @Override
            public void close() {
                lines.close();
                if (prefetched != null) {
                    prefetched.exceptionally(failed -> () -> null).join().close();
                }
            }
        };
    }

    private long bytes() {
        return files.stream().mapToLong(file -> file.file().size()).sum();
    }

    @Override
    public String toString() {
        return first() + (files.size() == 1 ? "" : " and " + Wording.count(files.size() - 1L, "more file"));
    }
}
