package dev.recordferry.model;

import java.util.List;

/**
 * Something beside tables and sequences that a table's definition needs.
 *
 * @param definition what follows the name in the statement that creates it
 * @param members an enum's labels in order, or a composite's attributes, or a domain's constraints
 */
public record UserType(TableName name, Kind kind, String definition, List<String> members) {
    /** What it is. */
    public enum Kind {
        EXTENSION,
        COLLATION,
        ENUM,
        DOMAIN,
        COMPOSITE,
        RANGE
    }
}
