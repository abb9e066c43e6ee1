package dev.recordferry.database.h2;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.StreamSupport;
import org.h2.constraint.ConstraintActionType;
import org.h2.constraint.ConstraintReferential;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.tx.Transaction;
import org.h2.table.Table;
import org.h2.value.Value;

/**
 * A change's place in its row's history. H2 fires AFTER triggers once a statement has changed all its rows, and another
 * trigger or a cascade may first change a row again. So a change takes its turn beforehand.
 *
 * @param ids for its entries; those that find none get a new one
 * @param overtaken whether the row was changed again before this change was recorded
 */
record HistoryTurn(Queue<Value> ids, Instant at, AtomicBoolean overtaken) {
    private record Place(Table log, String key) {}

    /** Changes of one row nest, so its newest turn is the next to be used. Those of a failed statement go with the transaction. */
    private static final Map<Transaction, Map<Place, Deque<HistoryTurn>>> TAKEN =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** Whether anything but history's two triggers can run in the middle of a statement. Turns wait in memory. */
    static boolean needed(Table table) {
        return table.getTriggers().size() > 2
                || StreamSupport.stream(table.getConstraints().spliterator(), false)
                        .anyMatch(constraint -> constraint instanceof ConstraintReferential key
                                && key.getRefTable().equals(table)
                                && (writes(key.getUpdateAction()) || writes(key.getDeleteAction())));
    }

    private static boolean writes(ConstraintActionType action) {
        return action == ConstraintActionType.CASCADE
                || action == ConstraintActionType.SET_NULL
                || action == ConstraintActionType.SET_DEFAULT;
    }

    static void take(SessionLocal session, Table log, String key, int entries) {
        HistoryTurn turn = now();
        for (int i = 0; i < entries; i++) {
            turn.ids.add(log.getColumn(0).getSequence().getNext(session));
        }
        Deque<HistoryTurn> turns = TAKEN.computeIfAbsent(session.getTransaction(), transaction -> new HashMap<>())
                .computeIfAbsent(new Place(log, key), place -> new ArrayDeque<>(1));
        Optional.ofNullable(turns.peek()).ifPresent(outer -> outer.overtaken.set(true));
        turns.push(turn);
    }

    /** The one that the change of this row took, or else the present. */
    static HistoryTurn use(SessionLocal session, Table log, String key) {
        Map<Place, Deque<HistoryTurn>> taken = TAKEN.getOrDefault(session.getTransaction(), Map.of());
        Place place = new Place(log, key);
        Deque<HistoryTurn> turns = taken.get(place);
        if (turns == null) {
            return now();
        }
        if (turns.size() == 1) {
            taken.remove(place);
        }
        return turns.pop();
    }

    /** An insert takes its turn before it holds the key, so another transaction's delete may yet have come between. */
    HistoryTurn forInsert() {
        return overtaken.get() ? this : now();
    }

    private static HistoryTurn now() {
        return new HistoryTurn(new ArrayDeque<>(2), Instant.now().truncatedTo(ChronoUnit.MICROS), new AtomicBoolean());
    }
}
