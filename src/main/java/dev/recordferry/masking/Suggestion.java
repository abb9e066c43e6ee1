package dev.recordferry.masking;

import dev.recordferry.model.TableName;

/**
 * A proposed line of the masks.
 *
 * @param key in short form and escaped for the settings, such as {@code users.profile/phone}
 * @param rule as the rule is written, not escaped
 * @param reason a few words that quote no data
 */
public record Suggestion(TableName table, String key, String rule, String reason) {}
