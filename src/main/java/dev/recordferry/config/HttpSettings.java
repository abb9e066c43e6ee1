package dev.recordferry.config;

import dev.recordferry.config.syntax.InvalidValueException;
import dev.recordferry.config.syntax.Section;
import dev.recordferry.config.syntax.ValueParsers;
import dev.recordferry.config.syntax.ValueSyntax;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The keys below {@code recordferry.http}.
 *
 * @param token what every request but that for health must carry; null only on loopback
 */
public record HttpSettings(String host, int port, @Nullable Secret token) {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(?:\\.\\d{1,3}){3}|\\[?::1]?");
    private static final int SHORTEST_TOKEN = 16;

    /** Nothing without a port. */
    public static Optional<HttpSettings> read(Section section) {
        Optional<Integer> port = section.optional("port", text -> (int) ValueParsers.whole(text, 1, 65535));
        String host = section.optional("host", ValueParsers::host).orElse("127.0.0.1");
        Optional<Secret> token = section.optional("token", ValueSyntax.PASSWORD, HttpSettings::token);
        if (port.isPresent() && token.isEmpty() && !isLoopback(host)) {
            section.mistake(
                    "host",
                    "Any address but loopback needs " + section.key()
                            + ".token. Make one with `openssl rand -hex 32`.");
        }
        return port.map(found -> new HttpSettings(host, found, token.orElse(null)));
    }

    /** By its spelling alone: no name is looked up. */
    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    /** Host and port, as a URL has them. */
    public String address() {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    private static Secret token(String text) {
        if (text.strip().length() < SHORTEST_TOKEN) {
            throw new InvalidValueException(
                    "The token is too short. Give it at least " + SHORTEST_TOKEN + " random characters.");
        }
        return new Secret(text.strip());
    }
}
