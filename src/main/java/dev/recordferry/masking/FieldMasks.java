package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.masking.documents.BsonMask;
import dev.recordferry.masking.documents.CollectionDefinition;
import dev.recordferry.masking.documents.CollectionMask;
import dev.recordferry.masking.documents.DocumentMask;
import dev.recordferry.masking.documents.DocumentWalker;
import dev.recordferry.masking.documents.FieldLine;
import dev.recordferry.masking.documents.FieldSuggestions;
import dev.recordferry.masking.documents.FieldSurvey;
import dev.recordferry.masking.documents.FieldsWithoutLine;
import dev.recordferry.masking.policy.LastRun;
import dev.recordferry.masking.policy.MaskContext;
import dev.recordferry.masking.policy.MissingLines;
import dev.recordferry.masking.policy.SourceProbe;
import dev.recordferry.masking.policy.Suggestion;
import dev.recordferry.masking.rules.Rules;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.AppliedMask;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableListing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * The masks of a document database. No catalog lists the fields, so a collection is scanned for them when it is new or
 * its lines changed. After that, each document is checked as it is masked.
 */
final class FieldMasks implements Masks {
    private final MaskContext context;
    private final Catalog source;
    private final boolean withholds;
    private final Map<TableName, List<FieldLine>> lines = new HashMap<>();
    private final Map<TableName, CollectionMask> collections = new LinkedHashMap<>();
    private final Map<Table, FieldSurvey> surveys = new LinkedHashMap<>();
    private final List<MaskSettings.Entry> withoutCollection = new ArrayList<>();
    private final Set<String> notices = new LinkedHashSet<>();
    private Function<Table, LineReader> rows = table -> () -> null;
    private @Nullable SettingsException newFields;
    private boolean suggested;

    FieldMasks(MaskContext context, List<TableListing> all, Catalog source) {
        this.context = context;
        this.source = source;
        this.withholds = context.masks().withholdNewColumns();
        Set<TableName> names = all.stream().map(TableListing::name).collect(toSet());
        context.masks().entries().forEach(entry -> read(entry, names));
        for (Table table : enforced() ? source.tables() : List.<Table>of()) {
            List<List<String>> unique = CollectionDefinition.uniqueFields(table).toList();
            unique.forEach(field -> requireDistinct(table, field));
            Function<BsonDocument, SettingsException> refusal =
                    withholds ? null : document -> refuseNewFields(table, document);
            FieldsWithoutLine found = new FieldsWithoutLine(earlier(table));
            DocumentMask documents = new DocumentMask(linesOf(table), unique, found, refusal, context.rules());
            boolean listed = !earlier(table).isEmpty();
            collections.put(table.name(), new CollectionMask(table, documents, listed));
        }
    }

    private void read(MaskSettings.Entry entry, Set<TableName> names) {
        try {
            BsonMask mask = entry.rule().equals(Rules.KEEP) ? null : new BsonMask(entry.rule(), context.rules());
            List<Map.Entry<TableName, FieldLine>> found = FieldLine.of(entry, names, mask);
            boolean used = false;
            for (Map.Entry<TableName, FieldLine> line : found) {
                String condition = entry.group() == null
                        ? ""
                        : context.groupsOf(line.getKey()).get(entry.group());
                if (condition != null) {
                    used = true;
                    lines.computeIfAbsent(line.getKey(), first -> new ArrayList<>())
                            .add(line.getValue().where(condition));
                }
            }
            if (found.isEmpty()) {
                withoutCollection.add(entry);
            } else if (!used) {
                context.problem(entry.key() + " names a row group that its collection does not have. Add tables."
                        + found.get(0).getKey() + ".rows." + entry.group() + " with a query document.");
            } else if (entry.group() != null
                    && found.stream()
                            .anyMatch(line -> line.getValue().steps().get(0).equals("_id"))) {
                notices.add(entry.key() + " has no effect: row groups do not apply to _id.");
            }
        } catch (UnsuitableRuleException unsuitable) {
            context.problem(entry.key() + " cannot be " + entry.rule() + ": " + unsuitable.reason() + ".");
        }
    }

    private void requireDistinct(Table table, List<String> field) {
        List<FieldLine> all = linesOf(table);
        boolean id = field.get(0).equals(Documents.ID);
        Stream<List<FieldLine>> groups =
                all.stream().filter(line -> line.grouped() && !id).map(List::of);
        Stream.concat(Stream.of(FieldLine.plain(all)), groups).forEach(some -> {
            FieldLine line = DocumentWalker.lineAt(field, some);
            if (line != null && line.mask() != null && !line.mask().keepsDistinct()) {
                context.problem(table.name() + "." + String.join(".", field) + " cannot take "
                        + line.entry().rule()
                        + ": the field is unique, and the rule could give two documents the same value."
                        + " Try hash, or keep.");
            }
        });
    }

    private List<FieldLine> linesOf(Table table) {
        return lines.getOrDefault(table.name(), List.of());
    }

    private CollectionMask maskOf(Table table) {
        return requireNonNull(collections.get(table.name()));
    }

    private List<AppliedMask> earlier(Table table) {
        LastRun last = context.lastEnforced();
        return last == null ? List.of() : last.masksOf(table.name());
    }

    @Override
    public void requireValid(Function<Table, LineReader> documents) {
        rows = documents;
        context.requireNoProblems();
        if (!enforced()) {
            return;
        }
        source.tables().stream().filter(this::needsSurvey).forEach(table -> survey(table, rows));
        reportUnmatchedLines();
        for (Table table : surveys.keySet()) {
            for (AppliedMask mask :
                    maskOf(table).removedOverExempt(earlier(table)).toList()) {
                context.problem(table.name() + "." + mask.path().substring(1) + " was masked with " + mask.rule()
                        + " in the last run, and has no line now. Restore it, or write keep.");
            }
        }
        if (!withholds && surveys.values().stream().anyMatch(survey -> survey.top.undecided)) {
            if (!suggested) {
                throw refuseUndecidedFields(context.problems());
            }
            context.problem("Some fields have no rule yet. Add the lines above.");
        }
        context.requireNoProblems();
    }

    private boolean needsSurvey(Table table) {
        List<AppliedMask> earlier = earlier(table);
        return !earlier.contains(FieldsWithoutLine.ALL_DECIDED)
                || maskOf(table).addedOrRemoved(earlier).findAny().isPresent()
                || (!withholds && earlier.stream().anyMatch(mask -> mask.rule().equals(AppliedMask.UNDECIDED)));
    }

    /** Scans a collection, at most once. */
    private FieldSurvey survey(Table table, Function<Table, LineReader> documents) {
        return surveys.computeIfAbsent(table, first -> {
            FieldsWithoutLine found = maskOf(table).documents().found();
            found.reset(linesOf(table));
            FieldSurvey survey = new FieldSurvey(linesOf(table), found);
            documents.apply(table).forEach(survey::addDocument);
            if (!earlier(table).isEmpty() && !earlier(table).contains(FieldsWithoutLine.ALL_DECIDED)) {
                maskOf(table).reshaped(survey.reshaped);
            }
            return survey;
        });
    }

    /** A line with a glob may apply to several collections, and needs a match in only one. */
    private void reportUnmatchedLines() {
        Map<MaskSettings.Entry, List<Table>> unmatched = new LinkedHashMap<>();
        List<MaskSettings.Entry> matched = new ArrayList<>();
        for (Table table : source.tables()) {
            FieldSurvey survey = surveys.get(table);
            for (FieldLine line : linesOf(table)) {
                if (survey == null || survey.reached(line) || line.path().endsWith("*")) {
                    matched.add(line.entry());
                } else if (survey.top.objects > 0) {
                    unmatched
                            .computeIfAbsent(line.entry(), first -> new ArrayList<>())
                            .add(table);
                }
            }
        }
        matched.forEach(unmatched::remove);
        unmatched.forEach((entry, tables) -> reportUnmatched(
                entry,
                "no document has that field",
                tables.stream().filter(table -> !wasAccepted(table, entry)),
                "; or if the field is yet to come, end its path in *"));
        withoutCollection.forEach(entry -> reportUnmatched(
                entry, "the source has no collection " + entry.tables(), source.tables().stream(), " or remove it"));
    }

    /** Whether the last run had this line and every current {@code keep}. Its field may have been removed since. */
    private boolean wasAccepted(Table table, MaskSettings.Entry entry) {
        return linesOf(table).stream()
                .filter(line -> line.entry().equals(entry) || keepsSeveralFields(table, line))
                .allMatch(line -> earlier(table).contains(line.describe()));
    }

    /** A line that matches nothing is harmless, unless it may be misspelt and a {@code keep} exports the real field. */
    private void reportUnmatched(MaskSettings.Entry entry, String why, Stream<Table> meant, String remedy) {
        List<String> keeps = meant.filter(table -> !entry.rule().equals(Rules.KEEP))
                .flatMap(table -> linesOf(table).stream()
                        .filter(line -> keepsSeveralFields(table, line) || (entry.group() != null && !line.masks())))
                .map(line -> line.entry().key())
                .toList();
        if (keeps.isEmpty()) {
            notices.add(entry.key() + " matches nothing yet: " + why + ".");
        } else {
            context.problem(entry.key() + " matches nothing: " + why + ". If it is misspelt, " + keeps.get(0)
                    + " may let the real field leave. Correct the line" + remedy + ".");
        }
    }

    private boolean keepsSeveralFields(Table table, FieldLine line) {
        FieldSurvey survey = surveys.get(table);
        return !line.masks()
                && !line.grouped()
                && (line.path().contains("*") || (survey != null && survey.reachedObject(line)));
    }

    /** Once one new field is found, all documents are scanned for others, so that one message lists them all. */
    private synchronized SettingsException refuseNewFields(Table table, BsonDocument document) {
        if (newFields == null) {
            source.tables().forEach(each -> survey(each, rows));
            if (!survey(table, rows).top.undecided) {
                survey(table, rows).addDocument(document);
            }
            newFields = refuseUndecidedFields(Set.of());
        }
        return newFields;
    }

    /** A field's name may be data, so the summary only counts them. */
    private SettingsException refuseUndecidedFields(Set<String> otherProblems) {
        List<Suggestion> missing = FieldSuggestions.of(surveys, context.rules());
        String lines = missing.stream()
                .map(line -> "  " + context.key() + ".mask." + line.key() + "=" + line.rule())
                .collect(joining("\n", "These fields" + MissingLines.ADD_LINES, ""));
        String counted = "No rule yet for " + Wording.count(missing.size(), "field") + " of "
                + Wording.list(
                        missing.stream().map(Suggestion::table).distinct().toList())
                + ". `check` suggests lines, and `check --write-masks` adds them to the maskFile.";
        return MaskContext.refusal(
                Stream.concat(otherProblems.stream(), Stream.of(lines)).toList(),
                Stream.concat(otherProblems.stream(), Stream.of(counted)).toList());
    }

    @Override
    public boolean enforced() {
        return context.enforced();
    }

    @Override
    public List<String> notices() {
        List<String> all = new ArrayList<>(notices);
        if (withholds) {
            collections.forEach((name, mask) -> MaskContext.withheldNotice(
                            name, mask.documents().found().undecided().stream().map(path -> path.substring(1)))
                    .ifPresent(all::add));
        }
        return all;
    }

    @Override
    public Map<TableName, List<UnmaskedColumn>> unmasked() {
        Map<TableName, List<UnmaskedColumn>> all = new LinkedHashMap<>();
        collections.forEach((name, mask) -> {
            List<UnmaskedColumn> fields = new ArrayList<>();
            FieldsWithoutLine.paths(mask.lines(), Rules.KEEP)
                    .forEach(path -> fields.add(new UnmaskedColumn(path.substring(1), true)));
            mask.documents().found().exempt().forEach(path -> fields.add(new UnmaskedColumn(path.substring(1), false)));
            all.put(name, fields);
        });
        all.values().removeIf(List::isEmpty);
        return all;
    }

    @Override
    public TableMask of(TableName name) {
        Table table = source.table(name).orElseThrow();
        return enforced() ? maskOf(table) : new TableMask(table, table, Map.of(), List.of(), context.rules());
    }

    @Override
    public Catalog catalog() {
        List<Table> masked = collections.values().stream().map(TableMask::table).toList();
        return enforced() ? source.withTables(masked) : source;
    }

    /** A mask on a new collection outdates nothing, unless that may be an old one that was renamed. */
    @Override
    public boolean outdatesRuns() {
        LastRun last = context.last();
        return last != null
                && collections.entrySet().stream()
                        .filter(each -> last.catalog().table(each.getKey()).isPresent()
                                || last.hadOthersThan(collections.keySet()))
                        .flatMap(each -> each.getValue().remasked(last.masksOf(each.getKey())))
                        .findAny()
                        .isPresent();
    }

    /** Without masks no field needs a line, so a sample is enough. */
    @Override
    public List<Suggestion> suggest(SourceProbe probe) {
        for (Table table : source.tables()) {
            if (enforced()) {
                survey(table, probe::rows);
            } else {
                FieldSurvey survey = new FieldSurvey(List.of(), new FieldsWithoutLine(List.of()));
                probe.sample(table).forEach(survey::addDocument);
                surveys.put(table, survey);
            }
        }
        reportUnmatchedLines();
        suggested = true;
        return FieldSuggestions.of(surveys, context.rules());
    }
}
