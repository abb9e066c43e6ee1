package dev.recordferry.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a database.
 *
 * @param url a JDBC URL or a MongoDB connection string, which may hold a password; the path of an H2 file is absolute
 * @param allowNonTransactional whether to accept MySQL tables that have neither snapshot nor rollback
 */
public record DatabaseSettings(
        String name,
        Secret url,
        @Nullable String user,
        @Nullable Secret password,
        boolean allowNonTransactional) {
    private static final Pattern HOSTS = Pattern.compile(
            "[^/]*+//(?:(?:[\\p{L}\\w.-]++|\\[[^\\]@]*+])(?::\\d++)?,?)*+/[^@?;]*+(?:$|[?;][^@=]*+(?:$|=))");

    public DatabaseSettings(String name, Secret url, @Nullable String user, @Nullable Secret password) {
        this(name, url, user, password, false);
    }

    /** The URL without its parameters and credentials, safe for messages. */
    public String address() {
        return address(url.value());
    }

    public static String address(String url) {
        String bare = url.split("[?;]", 2)[0];
        int slashes = bare.indexOf("//");
        if (slashes < 0 || beginsWithHosts(url)) {
            return bare;
        }
        // With an @ after the first ? or ;, either of them may belong to a password.
        boolean unclear = url.indexOf('@', bare.length()) >= 0;
        return bare.substring(0, slashes + 2)
                + (unclear ? "..." : bare.substring(Math.max(slashes + 2, bare.lastIndexOf('@') + 1)));
    }

    /** Whether hosts and a path follow the scheme, with no credentials before them. */
    public static boolean beginsWithHosts(String url) {
        return HOSTS.matcher(url).lookingAt();
    }

    /** Its name and address, for messages. */
    public String describe() {
        return name + " (" + address() + ")";
    }
}
