package dev.recordferry.stream;

import dev.recordferry.model.Operation;

/**
 * A manifest's entry for one file of rows.
 *
 * @param name relative to the path prefix
 * @param size in bytes, as stored
 * @param sha256 of the stored bytes, in hexadecimal
 */
public record DataFile(String name, Operation operation, long size, long records, String sha256) {}
