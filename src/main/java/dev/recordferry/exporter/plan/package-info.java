/**
 * Decides what an export reads and sends: the kind of run, the tables, and whether the log can replace a scan. Start
 * with {@code RunPlan}.
 */
@NullMarked
package dev.recordferry.exporter.plan;

import org.jspecify.annotations.NullMarked;
