package dev.recordferry.config;

import org.jspecify.annotations.Nullable;

/**
 * How to reach a database.
 *
 * @param url a JDBC URL, which may hold a password; the path of an H2 file is absolute
 */
public record DatabaseSettings(
        String name,
        Secret url,
        @Nullable String user,
        @Nullable Secret password) {
    /** The URL without its parameters and credentials, fit for messages. */
    public String address() {
        return url.value().replaceFirst("[?;].*", "").replaceFirst("//.*@", "//");
    }
}
