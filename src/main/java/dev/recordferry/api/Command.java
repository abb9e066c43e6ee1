package dev.recordferry.api;

import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a followed collection as a whole.
 *
 * @param operation {@code drop}, {@code rename} or {@code dropDatabase}
 * @param from for a rename, the old name, as {@code database.collection}
 * @param to for a rename, the new name; it is the followed one if another collection took its place
 */
public record Command(
        String operation, @Nullable String from, @Nullable String to) {}
