package dev.recordferry.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys below {@code recordferry.http}. The token guards all but {@code /health} and {@code /live}, and is null only on loopback. */
public record HttpSettings(String host, int port, @Nullable Secret token) {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(?:\\.\\d{1,3}){3}|\\[?::1]?");

    /** Decided from the text alone, with no DNS lookup. */
    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    /** Host and port, as a URL has them. */
    public String address() {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }
}
