package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Listing;
import dev.recordferry.model.Mask;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Masks for collections. No definition lists their fields, so the documents are read for them beforehand when a
 * collection or a line is new. After that, each document is held against the fields that the manifest lists.
 */
final class FieldMasks implements Masks {
    private final Groundwork groundwork;
    private final Catalog source;
    private final Map<TableName, List<FieldLine>> lines = new HashMap<>();
    private final Map<TableName, TableMask> collections = new LinkedHashMap<>();
    private Function<Table, LineReader> rows = table -> () -> null;
    private @Nullable SettingsException newFields;

    FieldMasks(Groundwork groundwork, List<Listing> all, Catalog source) {
        this.groundwork = groundwork;
        this.source = source;
        Set<TableName> names = all.stream().map(Listing::name).collect(toSet());
        groundwork.masks().entries().forEach(entry -> read(entry, names));
        for (Table table : source.tables()) {
            requireDistinct(table);
            collections.put(
                    table.name(),
                    guarded()
                            ? new CollectionMask(
                                    table,
                                    new DocumentMask(linesOf(table), known(table), odd -> refuseNewFields(table, odd)),
                                    listed(table),
                                    groundwork.rules())
                            : new TableMask(table, table, Map.of(), List.of(), groundwork.rules()));
        }
    }

    private void read(MaskSettings.Entry entry, Set<TableName> names) {
        try {
            BsonMask mask = entry.rule().equals(Rules.KEEP) ? null : new BsonMask(entry.rule(), groundwork.rules());
            List<Map.Entry<TableName, FieldLine>> found = FieldLine.of(entry, names, mask);
            found.forEach(line -> lines.computeIfAbsent(line.getKey(), first -> new ArrayList<>())
                    .add(line.getValue()));
            if (found.isEmpty()) {
                groundwork
                        .problems()
                        .add(entry.key() + " matches nothing: the source has no collection " + entry.tables()
                                + ". Mend the line or remove it.");
            }
        } catch (Unsuited unsuited) {
            groundwork.problems().add(entry.key() + " cannot be " + entry.rule() + ": " + unsuited.why() + ".");
        }
    }

    /** Tried on a document that has only that field, since a closer line may undo a wider one. */
    private void requireDistinct(Table table) {
        CollectionDefinition.uniqueFields(table).forEach(steps -> {
            BsonValue probe = new BsonString("");
            for (int i = steps.size() - 1; i >= 0; i--) {
                probe = new BsonDocument(steps.get(i), probe);
            }
            FieldWalk.through(probe.asDocument(), linesOf(table), new FieldWalk.Visitor() {
                @Override
                public BsonValue masked(FieldLine line, List<String> path, BsonValue value) {
                    if (!requireNonNull(line.mask()).keepsDistinct()) {
                        groundwork
                                .problems()
                                .add(table.name() + "." + String.join(".", steps) + " cannot take "
                                        + line.entry().rule()
                                        + ": the field is unique, and the rule is not. Try hash, or keep.");
                    }
                    return value;
                }

                @Override
                public void undecided(List<String> path, BsonValue value) {}
            });
        });
    }

    private List<FieldLine> linesOf(Table table) {
        return lines.getOrDefault(table.name(), List.of());
    }

    private List<Mask> earlier(Table table) {
        LastRun last = groundwork.lastGuarded();
        return last == null ? List.of() : last.masksOf(table.name());
    }

    private boolean listed(Table table) {
        LastRun last = groundwork.lastGuarded();
        return last != null && last.catalog().table(table.name()).isPresent();
    }

    private Set<String> known(Table table) {
        return earlier(table).stream()
                .filter(mask -> mask.rule().equals(Mask.NO_RULE))
                .map(Mask::path)
                .collect(toSet());
    }

    @Override
    public void requireSound(Function<Table, LineReader> documents) {
        rows = documents;
        groundwork.requireNoProblems();
        if (!guarded()) {
            return;
        }
        Map<Table, FieldSurvey> surveys = new LinkedHashMap<>();
        source.tables().stream().filter(this::hasNews).forEach(table -> surveys.put(table, survey(table)));
        findMisspelt(surveys);
        if (groundwork.lastGuarded() == null) {
            advise("have names that say they are personal or secret", surveys, (table, survey) -> survey.byNames())
                    .ifPresent(groundwork.problems()::add);
        } else {
            adviseOnNew(surveys).ifPresent(groundwork.problems()::add);
        }
        groundwork.requireNoProblems();
        surveys.forEach((table, survey) ->
                ((CollectionMask) of(table.name())).documents().know(survey.undecided()));
    }

    private boolean hasNews(Table table) {
        return !listed(table)
                || !Set.copyOf(earlier(table))
                        .equals(Set.copyOf(of(table.name()).describe()));
    }

    private FieldSurvey survey(Table table) {
        FieldSurvey survey = new FieldSurvey(table.name(), linesOf(table), groundwork.key());
        rows.apply(table).forEach(survey::take);
        return survey;
    }

    /** A misspelt line would let its field leave. One with a glob may serve several collections, of which one will do. */
    private void findMisspelt(Map<Table, FieldSurvey> surveys) {
        Map<MaskSettings.Entry, Boolean> found = new LinkedHashMap<>();
        for (Table table : source.tables()) {
            FieldSurvey survey = surveys.get(table);
            for (FieldLine line : linesOf(table)) {
                boolean trusted = !line.masks()
                        || line.path().endsWith("*")
                        || survey == null
                        || earlier(table).stream().anyMatch(old -> old.path().equals(line.path()));
                if (trusted || !requireNonNull(survey).empty()) {
                    found.merge(
                            line.entry(), trusted || requireNonNull(survey).reached(line.entry()), Boolean::logicalOr);
                }
            }
        }
        found.values().removeIf(Boolean::booleanValue);
        found.keySet()
                .forEach(
                        entry -> groundwork
                                .problems()
                                .add(
                                        entry.key()
                                                + " matches nothing: no document has that field. Mend the line; or if the field is yet to come, end its path in *."));
    }

    /** Once one new field has turned up, all documents are read for the others, so that one message has them all. */
    private synchronized SettingsException refuseNewFields(Table table, BsonDocument odd) {
        if (newFields == null) {
            Map<Table, FieldSurvey> surveys = new LinkedHashMap<>();
            source.tables().forEach(each -> surveys.put(each, survey(each)));
            FieldWalk.through(odd, linesOf(table), requireNonNull(surveys.get(table)));
            newFields = Groundwork.refusal(adviseOnNew(surveys).stream().toList());
        }
        return newFields;
    }

    private Optional<String> adviseOnNew(Map<Table, FieldSurvey> surveys) {
        return advise(
                "are new since the last run, or had a rule in it",
                surveys,
                (table, survey) -> survey.decisionsBeyond(
                        ((CollectionMask) of(table.name())).documents().known()));
    }

    private static Optional<String> advise(
            String why, Map<Table, FieldSurvey> surveys, BiFunction<Table, FieldSurvey, List<String>> advice) {
        return surveys.entrySet().stream()
                .flatMap(each -> advice.apply(each.getKey(), each.getValue()).stream())
                .reduce((some, more) -> some + "\n" + more)
                .map(all -> "These fields " + why + Advice.ADD_LINES + all);
    }

    @Override
    public boolean guarded() {
        return groundwork.guarded();
    }

    @Override
    public TableMask of(TableName table) {
        return requireNonNull(collections.get(table));
    }

    @Override
    public Catalog catalog() {
        return source.withTables(
                collections.values().stream().map(TableMask::table).toList());
    }

    /** A mask on a new collection outdates nothing, unless that may be an old one under another name. */
    @Override
    public boolean outdatesRuns() {
        LastRun last = groundwork.last();
        return last != null
                && collections.entrySet().stream()
                        .anyMatch(each -> !each.getValue()
                                        .changedSince(last.masksOf(each.getKey()))
                                        .isEmpty()
                                && (last.catalog().table(each.getKey()).isPresent()
                                        || last.hadOthersThan(collections.keySet())));
    }

    @Override
    public List<String> suggest(TableName table, List<byte[]> sample) {
        FieldSurvey survey = new FieldSurvey(table, lines.getOrDefault(table, List.of()), groundwork.key());
        sample.forEach(survey::take);
        return survey.suggestions();
    }
}
