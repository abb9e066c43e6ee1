package dev.recordferry.database.bson;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.ConnectionString;
import com.mongodb.MongoException;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.FerryException;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MongoDB's connection strings. The driver's error messages are never passed on, since they quote the string. */
public final class MongoUrl {
    /** Part of a password with an unescaped slash would be mistaken for a host or a database, and be shown. */
    private static final Pattern AT_IN_PATH = Pattern.compile("[^/]*+//[^/]*+/(?:[^?@]*+@|[^?]*+\\?[^=@]*+@)");

    private static final Pattern PARTS = Pattern.compile("(?s)([^/]*+//)(?:([^:/?@]*+)(?::([^/?@]*+))?@)?(.*)");

    private MongoUrl() {}

    /** Empty if it is malformed. */
    public static Optional<ConnectionString> parse(String text) {
        try {
            return Optional.of(text)
                    .filter(url -> !AT_IN_PATH.matcher(url).lookingAt())
                    .map(ConnectionString::new)
                    .filter(url -> url.getHosts().stream().noneMatch(host -> host.isBlank() || host.startsWith(":")));
        } catch (IllegalArgumentException | UnsupportedOperationException malformed) {
            return Optional.empty();
        } catch (MongoException notFound) {
            throw new FerryException("Cannot look up the host of a mongodb+srv URL", "Check its name, and the DNS.");
        }
    }

    /** The URL with the keys {@code user} and {@code password} in it, so that its options apply to them as well. */
    public static String withCredentials(DatabaseSettings database) {
        String url = database.url().value();
        Matcher parts = PARTS.matcher(url);
        if (!parts.matches()) {
            return url;
        }
        String user = database.user() == null ? parts.group(2) : encoded(database.user());
        String password = database.password() == null
                ? parts.group(3)
                : encoded(database.password().value());
        if (user == null && password != null) {
            String key = "recordferry.databases." + database.name();
            throw new SettingsException(key + ".password needs a user", "Set " + key + ".user.");
        }
        return user == null
                ? url
                : parts.group(1) + user + (password == null ? "" : ":" + password) + "@" + parts.group(4);
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
