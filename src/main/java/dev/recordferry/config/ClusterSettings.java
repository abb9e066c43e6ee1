package dev.recordferry.config;

/**
 * The keys below {@code recordferry.cluster}.
 *
 * @param database where the nodes share their schedules; always PostgreSQL
 */
public record ClusterSettings(DatabaseSettings database) {}
