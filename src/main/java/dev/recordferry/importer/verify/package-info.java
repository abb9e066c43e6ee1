/**
 * Compares a target with the exporter's row digests. Start with {@code Verification}.
 */
@NullMarked
package dev.recordferry.importer.verify;

import org.jspecify.annotations.NullMarked;
