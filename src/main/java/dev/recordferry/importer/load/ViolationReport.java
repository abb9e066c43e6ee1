package dev.recordferry.importer.load;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.database.Violation;
import dev.recordferry.model.Wording;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * Says why rows do not fit, and what to do about each reason.
 *
 * @param documents whether the rows are those of collections
 */
public record ViolationReport(ImporterSettings settings, boolean documents) {
    public String describe(List<Violation> blockers) {
        return "Some rows do not fit the target:"
                + blockers.stream()
                        .map(blocker -> "\n  " + problem(blocker) + keys(blocker) + "\n    " + remedy(blocker))
                        .collect(joining());
    }

    private static String problem(Violation blocker) {
        String place = blocker.table()
                + switch (blocker.columns().size()) {
                    case 0 -> "";
                    case 1 -> "." + blocker.columns().get(0);
                    default -> " (" + String.join(", ", blocker.columns()) + ")";
                };
        String rows = Wording.count(blocker.rows(), "row");
        return place + ": "
                + switch (blocker.kind()) {
                    case VALUE -> rows + " with a value that " + blocker.subject() + " cannot hold exactly";
                    case NULL -> rows + " with no value, where the target needs one";
                    case CHECK -> rows + " against the constraint " + blocker.subject();
                    case UNIQUE -> rows + " with a value that a row of the target's own holds in " + blocker.subject();
                    case DUPLICATE -> rows + " that the target takes for the same in " + blocker.subject();
                    case MISSING_PARENT -> rows + " whose parent is missing from " + blocker.subject();
                    case STILL_REFERENCED ->
                        rows + " to delete or change, which rows of " + blocker.subject() + " still refer to";
                    case KEPT ->
                        rows + " that keep guards, which the target's own ON DELETE or ON UPDATE rules would take";
                    case OTHER -> blocker.subject();
                };
    }

    private static String keys(Violation blocker) {
        if (blocker.keys().isEmpty()) {
            return ".";
        }
        return ": "
                + blocker.keys().stream()
                        .map(key -> StringUtils.abbreviate(key.toString(), 200))
                        .collect(joining(", "))
                + (blocker.rows() > blocker.keys().size() ? " and more." : ".");
    }

    private String remedy(Violation blocker) {
        String table = settings.pipeline().key() + ".tables." + blocker.table();
        String column =
                blocker.columns().isEmpty() ? "<column>" : blocker.columns().get(0);
        String sourceWins = settings.sourceWins()
                ? "Rows that keep guards are never removed: change those on the target, or narrow keep."
                : "Change or delete those rows on the target, or set "
                        + settings.pipeline().key() + ".onConflict=sourceWins to have them removed.";
        return switch (blocker.kind()) {
            case VALUE ->
                documents
                        ? "Mend them at the source and export again, or give that column a type that holds them, such as text."
                        : "Mend them at the source and export again, widen the column, or leave it out with " + table
                                + ".columns." + column + "=-";
            case NULL ->
                "Give the target's column a default or allow NULL, or mend the rows at the source and export again.";
            case CHECK, DUPLICATE, OTHER ->
                "Mend them at the source and export again, or on the target if they are its own; or relax that constraint there.";
            case UNIQUE, STILL_REFERENCED -> sourceWins;
            case MISSING_PARENT ->
                "Bring those parents to the target, delete the rows if they are its own, or set " + table
                        + ".missingParent." + column + " to null or to a key that it has.";
            case KEPT -> "Point those rows at another parent on the target, or keep their parents too.";
        };
    }
}
