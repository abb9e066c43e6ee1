package dev.recordferry.config.syntax;

import dev.recordferry.config.PerTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The keys of one database, storage, exporter, importer, follower or backfill. A key counts as known once it has been
 * asked for, so a reader must ask for all of its keys, even after an error. A bad value is recorded as an error and
 * returned as empty.
 */
public final class Section {
    private static final Pattern SAFE_TO_SHOW = Pattern.compile("[\\w ./*?,+!#-]{1,80}");

    private record Given(String path, Assignment assignment) {}

    private final String name;
    private final String key;
    private final Assignments assignments;
    private final SettingsErrors errors;
    private final List<Given> unread = new ArrayList<>();
    private final Map<String, Assignment> read = new HashMap<>();
    private final Set<String> known = new LinkedHashSet<>();

    Section(String kind, String name, Assignments assignments, SettingsErrors errors) {
        this.name = name;
        this.key = Assignment.PREFIX + kind + (name.isEmpty() ? "" : "." + name);
        this.assignments = assignments;
        this.errors = errors;
    }

    public void add(String path, Assignment assignment) {
        unread.add(new Given(path, assignment));
    }

    public String name() {
        return name;
    }

    public String key() {
        return key;
    }

    /** The keys that were asked for so far, with placeholders such as {@code <t>}. Any other key is refused. */
    public Set<String> knownKeys() {
        return Set.copyOf(known);
    }

    public <T> Optional<T> optional(String setting, Function<String, T> parser) {
        return optional(setting, ValueSyntax.PLAIN, parser);
    }

    /** An empty value is the same as none. */
    public <T> Optional<T> optional(String setting, ValueSyntax syntax, Function<String, T> parser) {
        return ifPresent(
                        setting, syntax, text -> text.isEmpty() ? Optional.<T>empty() : Optional.of(parser.apply(text)))
                .flatMap(value -> value);
    }

    public boolean flag(String setting, boolean byDefault) {
        return optional(setting, ValueParsers::flag).orElse(byDefault);
    }

    /** For a setting with two values: whether it is the one that is not the default. */
    public boolean chooses(String setting, String byDefault, String other) {
        Function<String, Boolean> isOther = text -> {
            if (!text.equalsIgnoreCase(byDefault) && !text.equalsIgnoreCase(other)) {
                throw new InvalidValueException("Write " + byDefault + " or " + other + ".");
            }
            return text.equalsIgnoreCase(other);
        };
        return optional(setting, isOther).orElse(false);
    }

    public <T> Optional<T> required(String setting, ValueSyntax syntax, String remedy, Function<String, T> parser) {
        Optional<T> value = ifPresent(setting, syntax, text -> parser.apply(nonEmpty(text, remedy)));
        if (!read.containsKey(setting)) {
            addError(setting, "This key is missing. " + remedy);
        }
        return value;
    }

    /** The parser also sees an empty value. */
    public <T> Optional<T> ifPresent(String setting, ValueSyntax syntax, Function<String, T> parser) {
        known.add(setting);
        Optional<Assignment> assignment =
                take(Pattern.quote(setting), syntax).values().stream().findFirst();
        assignment.ifPresent(found -> read.put(setting, found));
        return assignment.flatMap(found -> parse(found, syntax, parser));
    }

    /** Whether a key that was asked for was written at all, even badly. */
    public boolean has(String setting) {
        return read.containsKey(setting);
    }

    /** Reads {@code tables.<t>.SETTING}. */
    public <T> PerTable<T> perTable(String setting, ValueSyntax syntax, Function<String, T> parser) {
        known.add("tables.<t>." + setting);
        List<PerTable.Entry<T>> entries = new ArrayList<>();
        // tables.users.column.name is a misspelt columns.name, not the name of a table called column.
        take("tables\\.(.+)(?<!\\.column)\\." + setting, syntax)
                .forEach((names, assignment) ->
                        entry(names.get(0), assignment, syntax, parser).ifPresent(entries::add));
        return new PerTable<>(List.copyOf(entries));
    }

    /** Reads {@code tables.<t>.SETTING.<column>}, by column. Ask for it first: a column may be named like a setting. */
    public <T> Map<String, PerTable<T>> perColumn(String setting, Function<String, T> parser) {
        known.add("tables.<t>." + setting + ".<column>");
        return byColumn("tables\\.(.+)\\." + setting + "\\.(.+)", ValueSyntax.PLAIN, parser);
    }

    /** Reads {@code tables.<t>.SETTING.<column>}, by column, where the value is SQL. */
    public Map<String, PerTable<String>> sqlPerColumn(String setting) {
        known.add("tables.<t>." + setting + ".<column>");
        return byColumn("tables\\.(.+)\\." + setting + "\\.(.+)", ValueSyntax.SQL, text -> text);
    }

    /** Reads {@code SETTING.<s>}, by schema. */
    public <T> Map<String, T> perSchema(String setting, Function<String, T> parser) {
        known.add(setting + ".<s>");
        Map<String, T> values = new TreeMap<>();
        take(setting + "\\.(.+)", ValueSyntax.PLAIN)
                .forEach((names, assignment) -> parse(
                                assignment,
                                ValueSyntax.PLAIN,
                                text -> parser.apply(nonEmpty(text, "Give it a value or remove it.")))
                        .ifPresent(value -> values.put(ValueSyntax.unquote(names.get(0)), value)));
        return values;
    }

    /** Reads {@code tables.<t>.SETTING.<parent>}, by the parent's name. The value may hold SQL. */
    public <T> Map<String, PerTable<T>> perParent(String setting, Function<String, T> parser) {
        known.add("tables.<t>." + setting + ".<parent>");
        return byColumn("tables\\.(.+)\\." + setting + "\\.(.+)", ValueSyntax.SQL, parser);
    }

    /** Reads {@code tables.<t>.rows.<group>}, by group. */
    public Map<String, PerTable<String>> rowGroups() {
        known.add("tables.<t>.rows.<group>");
        return byColumn("tables\\.(.+)\\.rows\\.([^.]+)", ValueSyntax.SQL, text -> text);
    }

    /** Reads {@code SETTING.<t>.<column>}, by the column and the {@code /path} that may follow it. */
    public <T> Map<String, PerTable<T>> perColumnPath(String setting, Function<String, T> parser) {
        known.add(setting + ".<t>.<column>");
        return byColumn(setting + "\\.([^/]+)\\.([^./]+(?:/.*)?)", ValueSyntax.RULE, parser);
    }

    private <T> Map<String, PerTable<T>> byColumn(String form, ValueSyntax syntax, Function<String, T> parser) {
        Map<String, List<PerTable.Entry<T>>> entries = new TreeMap<>();
        take(form, syntax).forEach((names, assignment) -> {
            String column = ValueSyntax.unquote(names.get(1));
            entry(names.get(0), assignment, syntax, parser)
                    .ifPresent(entry -> entries.computeIfAbsent(column, unused -> new ArrayList<>())
                            .add(entry));
        });
        Map<String, PerTable<T>> byColumn = new TreeMap<>();
        entries.forEach((column, list) -> byColumn.put(column, new PerTable<>(List.copyOf(list))));
        return byColumn;
    }

    /** Records an error at a key that was asked for: by the setting's name, or by the full key of a per-table entry. */
    public void addError(String setting, String problem) {
        Assignment assignment = read.get(setting);
        if (assignment == null) {
            errors.add(0, key + "." + setting + ": " + problem);
        } else {
            errors.add(assignment, problem);
        }
    }

    void reportUnknownKeys() {
        for (Given given : unread) {
            // With the user's own table and column in a candidate, only the fixed words differ.
            List<String> parts = List.of(given.path().split("\\.", -1));
            int size = parts.size();
            List<String> candidates = known.stream()
                    .map(setting -> setting.replaceAll("<group>|<parent>", "<column>"))
                    .map(setting -> size == 2 ? setting.replace("<s>", parts.get(1)) : setting)
                    .map(setting -> {
                        int tail = setting.endsWith("<column>") && !setting.endsWith("<t>.<column>") ? 2 : 1;
                        return size < tail + 2
                                ? setting
                                : setting.replace("<column>", parts.get(size - 1))
                                        .replace("<t>", String.join(".", parts.subList(1, size - tail)));
                    })
                    .filter(candidate -> !candidate.equalsIgnoreCase(given.path()))
                    .toList();
            assignments.unknown(
                    given.assignment(),
                    "The nearest known one is " + key + "." + Assignments.nearest(given.path(), candidates) + ".");
        }
    }

    /** Removes the keys that match a pattern, and returns the effective assignment for each set of captured names. */
    private Map<List<String>, Assignment> take(String form, ValueSyntax syntax) {
        Pattern pattern = Pattern.compile(form, Pattern.CASE_INSENSITIVE);
        Map<List<String>, List<Assignment>> duplicates = new LinkedHashMap<>();
        unread.removeIf(given -> {
            Matcher match = pattern.matcher(given.path());
            if (!match.matches()) {
                return false;
            }
            List<String> names = new ArrayList<>();
            for (int group = 1; group <= match.groupCount(); group++) {
                names.add(match.group(group));
            }
            return duplicates
                    .computeIfAbsent(names, unused -> new ArrayList<>())
                    .add(given.assignment());
        });
        Map<List<String>, Assignment> winners = new LinkedHashMap<>();
        duplicates.forEach(
                (names, all) -> assignments.effective(all, syntax).ifPresent(winner -> winners.put(names, winner)));
        return winners;
    }

    private <T> Optional<PerTable.Entry<T>> entry(
            String table, Assignment assignment, ValueSyntax syntax, Function<String, T> parser) {
        read.put(assignment.key(), assignment);
        return parse(
                assignment,
                syntax,
                text -> new PerTable.Entry<>(
                        assignment.key(),
                        ValueParsers.tablePattern(table),
                        parser.apply(nonEmpty(text, "Give it a value or remove it."))));
    }

    private <T> Optional<T> parse(Assignment assignment, ValueSyntax syntax, Function<String, T> parser) {
        try {
            return Optional.of(parser.apply(Placeholders.resolve(assignment, syntax, assignments::find)));
        } catch (InvalidValueException e) {
            boolean shown = (syntax == ValueSyntax.PLAIN || syntax == ValueSyntax.RULE)
                    && SAFE_TO_SHOW.matcher(assignment.text()).matches();
            errors.add(assignment.line(), assignment + (shown ? "=" + assignment.text() : "") + ": " + e.getMessage());
            return Optional.empty();
        }
    }

    private static String nonEmpty(String text, String remedy) {
        if (text.isEmpty()) {
            throw new InvalidValueException("The value is empty. " + remedy);
        }
        return text;
    }
}
