package dev.recordferry.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Documents;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Mask;
import dev.recordferry.model.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The masks of one collection. The manifest gets its lines, and the fields that leave with none. */
final class CollectionMask extends TableMask {
    private static final int PREVIEWED_PLACES = 8;

    private final DocumentMask documents;
    private final boolean listed;

    /** @param listed whether the last run lists what left of it unmasked */
    CollectionMask(Table original, DocumentMask documents, boolean listed, Rules rules) {
        super(original, CollectionDefinition.masked(original, documents.lines()), columns(documents), List.of(), rules);
        this.documents = documents;
        this.listed = listed;
    }

    private static Map<String, ColumnMask> columns(DocumentMask documents) {
        Map<String, ColumnMask> columns = new LinkedHashMap<>();
        List<FieldLine> masking =
                documents.lines().stream().filter(FieldLine::masks).toList();
        List<FieldLine> ofId = masking.stream()
                .filter(line -> line.overlaps(List.of(Documents.ID)))
                .toList();
        if (!ofId.isEmpty()) {
            columns.put(Documents.ID, column(Documents.ID, ofId, ValueMask.ofText(documents::key)));
        }
        columns.put(Documents.DOCUMENT, column(Documents.DOCUMENT, masking, documents));
        return columns;
    }

    private static ColumnMask column(String name, List<FieldLine> lines, ValueMask mask) {
        SortedMap<String, String> rules = new TreeMap<>();
        lines.forEach(line -> rules.put(line.path(), line.entry().rule()));
        return new ColumnMask(name, rules, new Masker(mask, Masker.Distinct.BY_HASH), false);
    }

    DocumentMask documents() {
        return documents;
    }

    @Override
    public List<Mask> describe() {
        return Stream.concat(
                        lines().stream(),
                        documents.known().stream()
                                .sorted()
                                .map(path -> new Mask(Documents.DOCUMENT, path, Mask.NO_RULE, "")))
                .toList();
    }

    /** Of lines with one path, only the one that holds. */
    private List<Mask> lines() {
        Map<String, Mask> byPath = new TreeMap<>();
        documents.lines().stream()
                .sorted(FieldLine.BEST_FIRST)
                .forEach(line -> byPath.putIfAbsent(line.path(), line.describe()));
        return List.copyOf(byPath.values());
    }

    @Override
    public Set<String> changedSince(List<Mask> earlier) {
        List<Mask> changed = changedMasks(earlier);
        if (changed.stream().anyMatch(mask -> FieldLine.overlap(FieldLine.steps(mask.path()), List.of(Documents.ID)))) {
            return Set.of(Documents.ID, Documents.DOCUMENT);
        }
        return changed.isEmpty() ? Set.of() : Set.of(Documents.DOCUMENT);
    }

    /**
     * The masks, old or new, under which a document that has left would now leave otherwise. A new one counts only where
     * it reaches a field that has left, so that a rule for a new field sends nothing again.
     */
    private List<Mask> changedMasks(List<Mask> earlier) {
        List<Mask> now = lines();
        List<Mask> keepsThatCameOrWent = Stream.concat(earlier.stream(), now.stream())
                .filter(line -> line.rule().equals(Rules.KEEP) && earlier.contains(line) != now.contains(line))
                .toList();
        return Stream.concat(earlier.stream(), now.stream())
                .filter(CollectionMask::hides)
                .filter(mask -> earlier.contains(mask)
                        ? !now.contains(mask) || keepsThatCameOrWent.stream().anyMatch(keep -> mayBeat(keep, mask))
                        : !listed || earlier.stream().anyMatch(old -> overlap(mask, old)))
                .toList();
    }

    private static boolean mayBeat(Mask keep, Mask mask) {
        List<String> kept = FieldLine.steps(keep.path());
        List<String> masked = FieldLine.steps(mask.path());
        return overlap(keep, mask) && (kept.size() > 1 || (masked.size() == 1 && !kept.equals(List.of("*"))));
    }

    private static boolean hides(Mask mask) {
        return !mask.rule().equals(Rules.KEEP) && !mask.rule().equals(Mask.NO_RULE);
    }

    private static boolean overlap(Mask one, Mask other) {
        return FieldLine.overlap(FieldLine.steps(one.path()), FieldLine.steps(other.path()));
    }

    @Override
    public String preview(byte[] line) {
        return documents.places(requireNonNull(Lines.split(line).get(1))).stream()
                .limit(PREVIEWED_PLACES)
                .map(place -> StringUtils.abbreviate(new String(Lines.field(place), UTF_8), PREVIEW_WIDTH))
                .collect(joining(" | "));
    }
}
