package dev.recordferry.database;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Spells servers' addresses so that they can be compared between the exporter's machine and the importer's. */
public final class ServerAddresses {
    private static final Pattern LOOPBACK = Pattern.compile("(localhost|127(\\.\\d+){3}|\\[?::1]?)(?=:\\d+$|$)");

    private ServerAddresses() {}

    /** A host, with or without a port. Every machine has its own loopback, so that is given this machine's name. */
    public static String absolute(String address) {
        String lower = address.toLowerCase(Locale.ROOT);
        return isLoopback(lower) ? thisMachine() + LOOPBACK.matcher(lower).replaceFirst("") : lower;
    }

    public static boolean isLoopback(String address) {
        return LOOPBACK.matcher(address).lookingAt();
    }

    private static String thisMachine() {
        try {
            return InetAddress.getLocalHost().getHostName().toLowerCase(Locale.ROOT);
        } catch (UnknownHostException unresolved) {
            return "localhost";
        }
    }
}
