/**
 * Connects each exporter, importer, follower and backfill to its routes. Start with {@link
 * dev.recordferry.app.pipeline.Component}.
 */
@NullMarked
package dev.recordferry.app.pipeline;

import org.jspecify.annotations.NullMarked;
