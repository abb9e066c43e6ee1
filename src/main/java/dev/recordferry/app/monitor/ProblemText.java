package dev.recordferry.app.monitor;

import dev.recordferry.app.status.Finding;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Lays out problems' summaries, which are written for a terminal: an indented line is an item of a list, that item's
 * remedy, or a statement to paste. The details, which may quote data, are never shown.
 */
final class ProblemText {
    private static final String SQL_VERB = "\\b(ALTER|CALL|CREATE|DELETE|DROP|GRANT|REVOKE|SELECT|SET|UPDATE) [^(]";
    private static final Pattern STATEMENT = Pattern.compile(" *" + SQL_VERB + ".*| .*;");
    private static final Pattern SQL = Pattern.compile(SQL_VERB);
    private static final Pattern QUOTED = Pattern.compile("(?<!\\S)`([^`]+)`(?![\\w`])");

    private ProblemText() {}

    /** The heading, with the finding's time if it does not give that itself. Empty if there is neither. */
    static String heading(Finding finding) {
        Instant time = finding.time();
        if (time == null || finding.heading().contains(Wording.time(time))) {
            return finding.heading();
        }
        return finding.heading().isEmpty() ? Wording.time(time) : finding.heading() + " (" + Wording.time(time) + ")";
    }

    static List<String> summaries(List<Problem> problems) {
        return problems.stream().map(Problem::summary).distinct().toList();
    }

    static Html of(List<Problem> problems) {
        return Html.join(summaries(problems).stream()
                .map(summary -> Html.of("<div class=\"problem\">%s</div>", blocks(summary))));
    }

    /** Consecutive statements make one block, so that they can be copied together. */
    private static Html blocks(String summary) {
        List<Html> blocks = new ArrayList<>();
        List<String> statements = new ArrayList<>();
        for (String line : summary.lines().filter(StringUtils::isNotBlank).toList()) {
            if (STATEMENT.matcher(line).matches() || continues(statements, line)) {
                statements.add(line);
            } else {
                blocks.add(preformatted(statements));
                statements.clear();
                String kind = line.startsWith("    ") ? "remedy" : line.startsWith("  ") ? "item" : "line";
                blocks.add(Html.of("<p class=\"%s\">%s</p>", kind, withCommands(line.strip())));
            }
        }
        blocks.add(preformatted(statements));
        return Html.join(blocks.stream());
    }

    private static boolean continues(List<String> statements, String line) {
        return !statements.isEmpty() && !statements.get(statements.size() - 1).endsWith(";") && line.startsWith(" ");
    }

    private static Html preformatted(List<String> statements) {
        return statements.isEmpty()
                ? Html.NONE
                : Html.of("<pre>%s</pre>", String.join("\n", statements).stripIndent());
    }

    /** Backticks mark a command, except in a line with SQL, where they may quote a name and must be pasted with it. */
    private static Html withCommands(String line) {
        Matcher quoted = QUOTED.matcher(line);
        if (SQL.matcher(quoted.replaceAll("")).find()) {
            return Html.of("%s", line);
        }
        StringBuilder markup = new StringBuilder();
        int end = 0;
        for (quoted.reset(); quoted.find(); end = quoted.end()) {
            markup.append(Html.of("%s<code>%s</code>", line.substring(end, quoted.start()), quoted.group(1))
                    .markup());
        }
        return Html.of("%s%s", new Html(markup.toString()), line.substring(end));
    }
}
