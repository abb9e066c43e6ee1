package dev.recordferry.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/** A short hash of a text. Slot names, log marks and ledgers store its results, so the algorithm must never change. */
public final class Digest {
    private Digest() {}

    /** 36 characters, formatted as a UUID. It is not keyed, so it does not protect a secret. */
    public static String of(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }
}
