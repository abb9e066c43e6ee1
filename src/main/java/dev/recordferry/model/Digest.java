package dev.recordferry.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/** Stands for a text in a name or a note. Slot names, log marks and ledgers hold its results, so those must never change. */
public final class Digest {
    private Digest() {}

    /** 36 characters, spelled as a UUID. It keeps nothing secret. */
    public static String of(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }
}
