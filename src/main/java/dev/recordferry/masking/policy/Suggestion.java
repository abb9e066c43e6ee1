package dev.recordferry.masking.policy;

import dev.recordferry.model.TableName;

/**
 * A suggested mask line.
 *
 * @param key in short form and escaped for the settings, such as {@code users.profile/phone}
 * @param rule not escaped
 * @param reason a few words that quote no data
 */
public record Suggestion(TableName table, String key, String rule, String reason) {}
