package dev.recordferry.history;

import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.model.FerryException;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a key stood for at a time.
 *
 * @param row null if no row had it
 * @param unknown columns whose value then is not known, each with the reason
 * @param doubtful columns that were added at some time after history was enabled
 * @param cameFrom if no row had the key, the former key of the row that has it now
 * @param caveats what the engine may have failed to record
 */
record PastRow(
        String key,
        Instant time,
        @Nullable RowTimeline row,
        Map<String, String> unknown,
        Set<String> doubtful,
        @Nullable String cameFrom,
        List<String> caveats) {
    /** Refuses wherever the history cannot tell. */
    static PastRow of(RecordedTable recorded, String key, Instant time, boolean lock) {
        List<String> caveats = requireComplete(recorded, time);
        Map<String, String> unknown = new LinkedHashMap<>();
        Set<String> doubtful = new HashSet<>();
        recorded.setups().from(time).forEach(step -> sort(recorded, step, unknown, doubtful));

        Optional<HistoryEntry> last = recorded.log().last(key, time);
        long after = last.map(HistoryEntry::id).orElse(0L);
        long holders = RowTimeline.holders(recorded, key, after, lock);
        Optional<HistoryEntry> next = recorded.log().after(key, after).findFirst();
        if (holders == 1) {
            List<String> columns = recorded.table().names().stream()
                    .filter(name -> !unknown.containsKey(name))
                    .toList();
            RowTimeline row = RowTimeline.toTheEnd(recorded, key, after, columns, lock);
            boolean wasGone = last.filter(entry ->
                            entry.leaves() && entry.kind() != HistoryEntry.Kind.MOVED && current(recorded, entry))
                    .isPresent();
            if (row.whole && !wasGone) {
                row.unreadable.forEach(name -> unknown.put(name, "not recorded during a migration"));
                columns.stream()
                        .filter(name -> !row.values.containsKey(name))
                        .forEach(name -> unknown.putIfAbsent(
                                name, row.lost.contains(name) ? "too large to record" : "added later"));
                return new PastRow(key, time, row, unknown, doubtful, null, caveats);
            }
        } else if (holders == 0
                && last.filter(entry -> !entry.leaves() && current(recorded, entry))
                        .isEmpty()
                && next.map(HistoryEntry::arrives).orElse(true)) {
            if (last.isEmpty() && mayHaveBeenTruncated(recorded, time)) {
                throw new FerryException(
                        "Cannot tell whether " + recorded.table().name() + " " + recorded.label(key)
                                + " existed then: the table may have been emptied by TRUNCATE since, which MySQL and H2 do not"
                                + " record. `history show` lists what was recorded.");
            }
            String cameFrom = recorded.log()
                    .after(key, after)
                    .filter(HistoryEntry::arrives)
                    .reduce((a, b) -> b)
                    .map(HistoryEntry::otherKey)
                    .orElse(null);
            return new PastRow(key, time, null, unknown, doubtful, cameFrom, caveats);
        }
        throw new FerryException("The entries of " + recorded.table().name() + " " + recorded.label(key)
                + " do not add up to the row as it is now, so its past cannot be told. It was deleted or inserted without"
                + " firing a trigger, as by TRUNCATE on MySQL or H2. `history show` lists what was recorded.");
    }

    /** A row without an entry vanishes without a trace, but the rows that changed around that time vanish with it. */
    private static boolean mayHaveBeenTruncated(RecordedTable recorded, Instant time) {
        HistoryEngine engine = recorded.log().engine();
        if (engine.recordsTruncate()) {
            return false;
        }
        List<HistoryEntry> others = recorded.log()
                .around(
                        time,
                        recorded.log()
                                .lastUnidentified()
                                .map(gap -> gap.at().plusNanos(1000))
                                .filter(recorded.setups().since()::isBefore)
                                .orElse(recorded.setups().since()));
        if (others.isEmpty()) {
            return !engine.sql()
                    .exists("SELECT 1 FROM "
                            + engine.spelling().table(recorded.table().name()) + " LIMIT 1");
        }
        return others.stream()
                .filter(entry -> !entry.leaves())
                .anyMatch(entry -> RowTimeline.holders(recorded, entry.key(), entry.id(), false) < 1);
    }

    private static boolean current(RecordedTable recorded, HistoryEntry entry) {
        return !entry.at().isBefore(recorded.setups().since());
    }

    private static List<String> requireComplete(RecordedTable recorded, Instant time) {
        SetupTimeline setups = recorded.setups();
        String lead = "Cannot tell what " + recorded.table().name() + " held at " + HistoryTable.time(time) + " UTC. ";
        if (!setups.enabled()) {
            throw new FerryException(
                    lead
                            + "Its history is disabled, so rows may have changed unrecorded. `history show` lists what was recorded.");
        }
        HistoryEngine.Findings findings = recorded.examine();
        if (!findings.off().isEmpty()) {
            throw new FerryException(lead + String.join(" ", findings.off())
                    + " Rows may have changed unrecorded. `history enable` starts recording again.");
        }
        if (time.isBefore(setups.since())) {
            throw new FerryException(lead + "Its history is complete only since it was enabled, at "
                    + HistoryTable.time(setups.since()) + " UTC.");
        }
        Optional<Instant> gap =
                recorded.log().lastUnidentified().map(HistoryEntry::at).filter(time::isBefore);
        if (gap.isPresent()) {
            throw new FerryException(lead + "After a migration, its triggers could not tell which rows changed, until "
                    + HistoryTable.time(gap.get()) + " UTC. `history show` without a key lists what was recorded.");
        }
        Optional<Instant> pruned = setups.pruned().filter(time::isBefore);
        if (pruned.isPresent()) {
            throw new FerryException(
                    lead + "Its entries up to " + HistoryTable.time(pruned.get()) + " UTC were pruned.");
        }
        return Stream.concat(
                        findings.stale().stream().map(fault -> fault + " `history enable` repairs that."),
                        findings.blind().stream())
                .toList();
    }

    /** Notes the columns that a setup did not record. */
    private static void sort(
            RecordedTable recorded, SetupTimeline.Step step, Map<String, String> unknown, Set<String> doubtful) {
        TrackedTable table = recorded.table();
        Map<String, HistorySetup.Member> members = recorded.setups().members(step, table);
        List<String> excluded = step.setup().names(true);
        boolean followed = recorded.log().engine().followsMigrations()
                && (SetupTimeline.numbered(step.note(), table) || table.names().containsAll(excluded));
        for (TrackedTable.Field field : table.fields()) {
            HistorySetup.Member member = members.get(field.name());
            if (excluded.contains(field.name()) || (member != null && member.excluded())) {
                unknown.put(field.name(), "excluded");
            } else if (member == null && followed) {
                doubtful.add(field.name());
            } else if (member == null
                    || (field.is(TrackedTable.Trait.CASCADED)
                            && !member.cascaded()
                            && !table.key().contains(field.name()))) {
                unknown.putIfAbsent(field.name(), "not recorded then");
            } else if (!table.key().contains(field.name())
                    && !recorded.log().engine().spelling().spelledAlike(member.type(), field.type())) {
                unknown.putIfAbsent(field.name(), "recorded as " + member.type() + " then");
            }
        }
        List<String> hidden = unknown.keySet().stream()
                .filter(name -> "excluded".equals(unknown.get(name)))
                .toList();
        table.derivedFrom(hidden).forEach(name -> unknown.put(name, "excluded"));
    }
}
