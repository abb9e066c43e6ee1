package dev.recordferry.stream;

import dev.recordferry.model.Operation;

/**
 * One file of rows.
 *
 * @param name from the path prefix
 * @param size in bytes, as stored
 * @param sha256 of the stored bytes, in hexadecimal
 */
public record DataFile(String name, Operation operation, long size, long records, String sha256) {}
