package dev.recordferry.masking.documents;

import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.catalog.AppliedMask;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.bson.BsonValue;

/**
 * The paths of a collection's fields that have no line, in this run or earlier ones. The manifest lists them, so that a
 * later run knows whether a field was exported or withheld. Thread-safe.
 */
public final class FieldsWithoutLine {
    /** Absent from the manifests of versions that exported undecided fields, and the keys of masked objects. */
    public static final AppliedMask ALL_DECIDED = new AppliedMask(Documents.DOCUMENT, "", AppliedMask.NO_RULE, "");

    private static final int MAX_PATHS = 1000;
    private static final String ANY = "/*";

    private final Set<String> exempt = new ConcurrentSkipListSet<>();
    private final Set<String> undecided = new ConcurrentSkipListSet<>();
    private final Set<String> withheldEarlier = new ConcurrentSkipListSet<>();

    public FieldsWithoutLine(List<AppliedMask> earlier) {
        paths(earlier, AppliedMask.NO_RULE).forEach(exempt::add);
        paths(earlier, AppliedMask.UNDECIDED).forEach(withheldEarlier::add);
    }

    public static Stream<String> paths(List<AppliedMask> masks, String rule) {
        return masks.stream()
                .filter(mask -> mask.rule().equals(rule) && !mask.equals(ALL_DECIDED))
                .map(AppliedMask::path);
    }

    /** Before all documents are scanned again. An exported field stays listed, unless a line may now cover it. */
    public void reset(List<FieldLine> lines) {
        exempt.removeIf(path -> lines.stream().anyMatch(line -> line.overlaps(FieldLine.steps(path))));
        withheldEarlier.clear();
    }

    void addExempt(DocumentWalker.Path path, BsonValue value) {
        if (!DocumentWalker.isEmpty(value)) {
            add(exempt, path);
        }
    }

    void addUndecided(DocumentWalker.Path path) {
        add(undecided, path);
    }

    private static void add(Set<String> paths, DocumentWalker.Path path) {
        String text = path.toString();
        if (!paths.contains(text)) {
            paths.add(paths.size() < MAX_PATHS ? text : ANY);
        }
    }

    public List<String> exempt() {
        return List.copyOf(exempt);
    }

    public List<String> undecided() {
        List<String> listed = undecided.stream().map(FieldsWithoutLine::listed).toList();
        return Stream.concat(undecided.stream(), withheldEarlier.stream().filter(path -> !listed.contains(path)))
                .toList();
    }

    Stream<AppliedMask> describe() {
        List<AppliedMask> masks = new ArrayList<>(List.of(ALL_DECIDED));
        exempt.forEach(path -> masks.add(new AppliedMask(Documents.DOCUMENT, path, AppliedMask.NO_RULE, "")));
        Stream<String> withheld =
                undecided().stream().map(FieldsWithoutLine::listed).distinct().sorted();
        withheld.forEach(path -> masks.add(new AppliedMask(Documents.DOCUMENT, path, AppliedMask.UNDECIDED, "")));
        return masks.stream();
    }

    /** A withheld key below the top level stays out of the bucket. */
    private static String listed(String path) {
        int below = path.indexOf('/', 1);
        return below < 0 ? path : path.substring(0, below) + ANY;
    }
}
