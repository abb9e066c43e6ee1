package dev.recordferry.importer.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.database.Violation;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.TableListing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Describes constraint violations in rows or documents, with a remedy for each. */
public record ViolationReport(ImporterSettings settings, boolean documents, List<PlannedTable> tables) {
    /** How many violations of one kind a summary describes in full. It names the tables of the others. */
    private static final int DESCRIBED = 3;

    public Problem describe(List<Violation> violations) {
        List<String> withKeys = violations.stream()
                .map(violation -> "  " + location(violation) + ": " + reason(violation, violation.subject())
                        + keys(violation) + blockers(violation) + "\n    " + remedy(violation))
                .toList();
        List<String> safe =
                violations.stream().collect(groupingBy(Violation::kind, LinkedHashMap::new, toList())).values().stream()
                        .flatMap(ofOneKind -> summarize(ofOneKind).stream())
                        .toList();
        return Problem.of("Some rows do not fit the target").list(safe, withKeys);
    }

    /** For the status page and notifications, so with no keys and no server text. */
    private List<String> summarize(List<Violation> ofOneKind) {
        List<String> lines = new ArrayList<>();
        ofOneKind.stream()
                .limit(DESCRIBED)
                .forEach(violation -> lines.add(
                        "  " + location(violation) + ": " + safeReason(violation) + ".\n    " + remedy(violation)));
        List<String> others = ofOneKind.stream()
                .skip(DESCRIBED)
                .map(violation -> location(violation) + " with " + Wording.count(violation.rows(), "row"))
                .toList();
        if (!others.isEmpty()) {
            lines.add("  The same goes for " + Wording.list(others) + ".");
        }
        return lines;
    }

    /** Where only the server could judge a row, the subject is its message, and no column or key is known. */
    private static String safeReason(Violation violation) {
        boolean quotesServer = violation.kind() == Violation.Kind.OTHER
                || (violation.kind() != Violation.Kind.STILL_REFERENCED
                        && violation.columns().isEmpty()
                        && violation.keys().isEmpty());
        if (!quotesServer) {
            return reason(violation, violation.subject());
        }
        String rows = violation.rows() == 0 ? "rows" : Wording.count(violation.rows(), "row");
        return switch (violation.kind()) {
            case CHECK -> rows + " violating a constraint";
            case OTHER -> rows + " that the target refused";
            default -> reason(violation, "one of its columns, keys or parents");
        };
    }

    private static String location(Violation violation) {
        return violation.table()
                + switch (violation.columns().size()) {
                    case 0 -> "";
                    case 1 -> "." + violation.columns().get(0);
                    default -> " (" + String.join(", ", violation.columns()) + ")";
                };
    }

    private static String reason(Violation violation, String subject) {
        String rows = Wording.count(violation.rows(), "row");
        return switch (violation.kind()) {
            case VALUE -> rows + " with a value that " + subject + " cannot hold exactly";
            case NULL -> rows + " with no value, where the target needs one";
            case CHECK -> rows + " violating the constraint " + subject;
            case UNIQUE -> rows + " with a value that an existing target row has in " + subject;
            case DUPLICATE -> rows + " that the target treats as duplicates in " + subject;
            case MISSING_PARENT -> rows + " whose parent is missing from " + subject;
            case STILL_REFERENCED -> rows + " to delete or change, which rows of " + subject + " still refer to";
            case KEPT ->
                rows + " protected by keep, which the target's ON DELETE or ON UPDATE rules would delete or change";
            case OTHER -> subject;
        };
    }

    private static String keys(Violation violation) {
        if (violation.keys().isEmpty()) {
            return ".";
        }
        String end = violation.rows() > violation.keys().size() ? " and more." : ".";
        return violation.keys().stream()
                .map(key -> StringUtils.abbreviate(key.toString(), 200))
                .collect(joining(", ", ": ", end));
    }

    private static String blockers(Violation violation) {
        Violation.Blockers blockers = violation.blockers();
        if (blockers == null || blockers.keys().isEmpty()) {
            return "";
        }
        String opening = "\n    In the way" + (blockers.kept() ? " and protected by keep" : "") + ", in "
                + blockers.table() + ": ";
        return blockers.keys().stream()
                .distinct()
                .map(key -> StringUtils.abbreviate(key.toString(), 200))
                .collect(joining(", ", opening, "."));
    }

    private boolean onlyTargetHas(PlannedTable table, String column) {
        return table.source().columnIgnoringCase(column).isEmpty()
                && settings.columns().values().stream()
                        .flatMap(setting ->
                                setting.resolve(List.of(TableListing.of(table.sourceName()))).values().stream())
                        .noneMatch(entry -> entry.value().equalsIgnoreCase(column));
    }

    private String remedy(Violation violation) {
        Optional<PlannedTable> planned = tables.stream()
                .filter(each -> each.targetName().equals(violation.table()))
                .findFirst();
        String table = settings.pipeline().key() + ".tables."
                + planned.map(PlannedTable::sourceName).orElse(violation.table());
        String column =
                violation.columns().isEmpty() ? "<column>" : violation.columns().get(0);
        boolean required = planned.flatMap(
                        each -> each.existing().orElseGet(each::definition).column(column))
                .filter(found -> !found.nullable())
                .isPresent();
        boolean kept = violation.blockers() != null && violation.blockers().kept();
        String sourceWins = kept || settings.sourceWins()
                ? "Rows protected by keep are never removed: change those on the target, or narrow keep."
                : "Change or delete those rows on the target, or set "
                        + settings.pipeline().key() + ".onConflict=sourceWins to have them removed.";
        return switch (violation.kind()) {
            case VALUE ->
                documents
                        ? "Fix them at the source and export again, or give that column a type that holds them, such as text."
                        : "Fix them at the source and export again, widen the column, or leave it out with " + table
                                + ".columns." + column + "=-";
            case NULL ->
                planned.filter(each -> onlyTargetHas(each, column)).isPresent()
                        ? "The source has no such column. Set " + table + ".fill." + column
                                + " to an SQL expression that gives new rows a value, or give the column a default, or allow NULL."
                        : "Give the target's column a default or allow NULL, or fix the rows at the source and export again.";
            case CHECK, DUPLICATE, OTHER ->
                "Fix them at the source and export again, or on the target if they are its own; or relax that constraint there.";
            case UNIQUE, STILL_REFERENCED -> sourceWins;
            case MISSING_PARENT ->
                "Bring those parents to the target, "
                        + (settings.afterImport().isEmpty() ? "" : "see that afterImport does not delete them, ")
                        + "delete the rows if they are its own, or set " + table + ".missingParent." + column
                        + (required ? "" : " to null or") + " to a key that it has.";
            case KEPT -> "Point those rows at another parent on the target, or keep their parents too.";
        };
    }
}
