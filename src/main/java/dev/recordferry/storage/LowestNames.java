package dev.recordferry.storage;

import java.util.List;
import java.util.TreeSet;

/** Keeps the lowest names of a listing that may be in any order. */
final class LowestNames {
    /** Fewer could be in order by chance, or because a store sorts each page of a thousand by itself. */
    private static final int TAKEN_FOR_ORDERED = 5000;

    private final int most;
    private final TreeSet<String> names = new TreeSet<>();
    private String last = "";
    private boolean ascending = true;
    private long seen;

    LowestNames(int most) {
        this.most = most;
    }

    /** Returns whether lower names may still come. */
    boolean offer(String name) {
        ascending &= name.compareTo(last) > 0;
        last = name;
        names.add(name);
        if (names.size() > most) {
            names.pollLast();
        }
        return ++seen < Math.max(most, TAKEN_FOR_ORDERED) || !ascending;
    }

    List<String> names() {
        return List.copyOf(names);
    }
}
