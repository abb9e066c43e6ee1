package dev.recordferry.database.backfill;

/** The ways in which an engine departs from standard SQL, as far as {@link NamedParameterSql} must know. */
public enum SqlSyntax {
    BACKSLASH_ESCAPES,
    /** Backslash escapes in {@code E'...'}. */
    ESCAPE_STRINGS,
    BACKTICK_IDENTIFIERS,
    DOLLAR_QUOTES,
    /** {@code #} begins a comment, and {@code --} does only before white space. */
    HASH_COMMENTS,
    DOUBLE_SLASH_COMMENTS,
    NESTED_COMMENTS,
    /** {@code ?} is an operator, which the driver takes as {@code ??}. */
    QUESTION_MARK_OPERATORS,
    IMPLICIT_COMMIT_ON_DDL
}
