package dev.recordferry.database.h2.history;

import dev.recordferry.database.history.HistoryEngine;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.h2.api.Trigger;
import org.h2.constraint.Constraint;
import org.h2.constraint.ConstraintActionType;
import org.h2.constraint.ConstraintReferential;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.tx.Transaction;
import org.h2.schema.Sequence;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.jspecify.annotations.Nullable;

/**
 * A change's place in its row's history. H2 fires AFTER triggers once a statement has changed all its rows, and another
 * trigger or a cascade may first change a row again. So a change takes its turn beforehand, and that waits in memory.
 */
public final class HistoryOrder {
    /** By history table and key, each row's newest. Those of a failed statement go with the transaction. */
    private static final Map<Transaction, Map<Table, Map<String, HistoryOrder>>> TAKEN =
            Collections.synchronizedMap(new WeakHashMap<>());

    private static final Set<ConstraintActionType> HARMLESS =
            EnumSet.of(ConstraintActionType.RESTRICT, ConstraintActionType.NO_ACTION);

    private final long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());

    /** For its entries; 0 for none. */
    private long id;

    private long secondId;

    /** The change of the same row within which this one is made. */
    private @Nullable HistoryOrder outer;

    private boolean overtaken;

    /** The present. */
    public HistoryOrder() {}

    /** Whether such an event of {@link Trigger} can set off a statement that changes this table again. */
    public static boolean needed(Table table, int event) {
        Deque<Table> reached = new ArrayDeque<>(event == Trigger.INSERT ? List.of() : children(table, event));
        Set<Table> seen = new HashSet<>();
        while (!reached.isEmpty()) {
            Table child = reached.remove();
            if (child.equals(table) || hasOwnTriggers(child)) {
                return true;
            }
            if (seen.add(child)) {
                reached.addAll(children(child, Trigger.DELETE));
                reached.addAll(children(child, Trigger.UPDATE));
            }
        }
        return hasOwnTriggers(table);
    }

    /** Those that a foreign key changes on this event. */
    private static List<Table> children(Table parent, int event) {
        List<Table> children = new ArrayList<>();
        for (Constraint constraint : parent.getConstraints()) {
            if (constraint instanceof ConstraintReferential key
                    && key.getRefTable().equals(parent)
                    && !HARMLESS.contains(event == Trigger.DELETE ? key.getDeleteAction() : key.getUpdateAction())) {
                children.add(key.getTable());
            }
        }
        return children;
    }

    private static boolean hasOwnTriggers(Table table) {
        return table.getTriggers() != null
                && table.getTriggers().stream()
                        .anyMatch(trigger -> !trigger.getName().startsWith(HistoryEngine.PREFIX));
    }

    /** @param moves whether the key changes, which makes two entries */
    public static void take(SessionLocal session, Table log, String key, boolean moves) {
        Sequence ids = log.getColumn(0).getSequence();
        HistoryOrder turn = new HistoryOrder();
        turn.id = ids.getNext(session).getLong();
        turn.secondId = moves ? ids.getNext(session).getLong() : 0;
        turn.outer = taken(session, log).put(key, turn);
        if (turn.outer != null) {
            turn.outer.overtaken = true;
        }
    }

    /**
     * The turn that the change of this row took, or else the present. An insert takes its own before it holds the key,
     * when another transaction's delete may yet come between, and so uses it only if it must.
     */
    public static HistoryOrder use(SessionLocal session, Table log, String key, boolean insert) {
        Map<String, HistoryOrder> taken = taken(session, log);
        HistoryOrder turn = taken.remove(key);
        if (turn != null && turn.outer != null) {
            taken.put(key, turn.outer);
        }
        return turn == null || (insert && !turn.overtaken) ? new HistoryOrder() : turn;
    }

    private static Map<String, HistoryOrder> taken(SessionLocal session, Table log) {
        return TAKEN.computeIfAbsent(session.getTransaction(), transaction -> new HashMap<>())
                .computeIfAbsent(log, table -> new HashMap<>());
    }

    /** For the next entry; null if that is to get a new one. */
    public @Nullable Value nextId() {
        long next = id;
        id = secondId;
        secondId = 0;
        return next == 0 ? null : ValueBigint.get(next);
    }

    public Instant at() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
