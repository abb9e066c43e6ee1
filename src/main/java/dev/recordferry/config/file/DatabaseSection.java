package dev.recordferry.config.file;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.syntax.InvalidValueException;
import dev.recordferry.config.syntax.LocalPaths;
import dev.recordferry.config.syntax.Section;
import dev.recordferry.config.syntax.ValueParsers;
import dev.recordferry.config.syntax.ValueSyntax;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code recordferry.databases.<name>}. */
final class DatabaseSection {
    private static final String POSTGRESQL = "jdbc:postgresql:";
    private static final String H2 = "jdbc:h2:";
    private static final List<String> SCHEMES = List.of(POSTGRESQL, "jdbc:mariadb:", "jdbc:mysql:", H2);
    private static final String EXAMPLE = "jdbc:postgresql://host:5432/database";

    private static final Pattern LIBPQ = Pattern.compile("(?i)(?:postgres(?:ql)?|jdbc:postgres|mysql|mariadb)://");
    private static final Pattern MONGODB = Pattern.compile("(?i)mongodb(?:\\+srv)?://");
    private static final Pattern MYSQL = Pattern.compile("(?:jdbc:)?(mysql:|mariadb:)");
    private static final Pattern H2_FILE = Pattern.compile("(?is)(file:|(?!\\w{2,}:))([^;]*+)(.*)");

    private DatabaseSection() {}

    static Optional<DatabaseSettings> read(Section section, Path folder) {
        Optional<Secret> url = section.required(
                "url", ValueSyntax.HIDDEN, "Give a JDBC URL such as " + EXAMPLE + ".", text -> url(text, folder));
        String user = section.optional("user", text -> text).orElse(null);
        Secret password =
                section.optional("password", ValueSyntax.PASSWORD, Secret::new).orElse(null);
        boolean allowNonTransactional =
                section.optional("allowNonTransactional", ValueParsers::flag).orElse(false);
        return url.map(found -> new DatabaseSettings(section.name(), found, user, password, allowNonTransactional));
    }

    private static Secret url(String text, Path folder) {
        LocalPaths.refuseEscapedUrl(text.split("[?;]", 2)[0]);
        Matcher mongo = MONGODB.matcher(text);
        if (mongo.lookingAt()) {
            return new Secret(mongo.group().toLowerCase(Locale.ROOT) + text.substring(mongo.end()));
        }
        if (LIBPQ.matcher(text).lookingAt()) {
            throw respell(text);
        }
        String scheme = SCHEMES.stream()
                .filter(text.toLowerCase(Locale.ROOT)::startsWith)
                .findFirst()
                .orElseThrow(() -> new InvalidValueException("The URL must begin with " + String.join(" or ", SCHEMES)
                        + " or mongodb://, as in " + EXAMPLE + "."));
        String rest = text.substring(scheme.length());
        if (!scheme.equals(H2) && rest.startsWith("//") && !DatabaseSettings.beginsWithHosts(text)) {
            throw respell(text);
        }
        return new Secret(scheme + (scheme.equals(H2) ? withAbsolutePath(rest, folder) : rest));
    }

    /** The driver takes no credentials before the host, and would quote them in its complaint. */
    private static InvalidValueException respell(String url) {
        String address = DatabaseSettings.address(url);
        Matcher mysql = MYSQL.matcher(url.toLowerCase(Locale.ROOT));
        String scheme = mysql.lookingAt() ? "jdbc:" + mysql.group(1) : POSTGRESQL;
        String spelling = DatabaseSettings.beginsWithHosts(address)
                ? scheme + address.substring(address.indexOf("//"))
                : scheme.equals(POSTGRESQL) ? EXAMPLE : scheme + "//host:3306/database";
        return new InvalidValueException("Write the URL in JDBC's way, " + spelling
                + ", with any parameters after it. Give the user and the password in the keys user and password.");
    }

    private static String withAbsolutePath(String location, Path folder) {
        Matcher file = H2_FILE.matcher(location);
        if (!file.matches()) {
            return location;
        }
        String path = LocalPaths.resolve(folder, file.group(2)).toString();
        if (file.group(2).isEmpty() || path.contains(";")) {
            throw new InvalidValueException(
                    "H2 needs the path of a file, with no ; in its folders, such as jdbc:h2:./shop.");
        }
        return file.group(1).toLowerCase(Locale.ROOT) + path + file.group(3);
    }
}
