package dev.recordferry.api;

import org.jspecify.annotations.Nullable;

/**
 * An event that affects a followed collection as a whole.
 *
 * @param operation {@code drop}, {@code rename} or {@code dropDatabase}
 * @param from for a rename, the old name, as {@code database.collection}
 * @param to for a rename, the new name; it is the followed collection's if another replaced it
 */
public record Command(
        String operation, @Nullable String from, @Nullable String to) {}
