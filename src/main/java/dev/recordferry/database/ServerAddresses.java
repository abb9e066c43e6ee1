package dev.recordferry.database;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Normalizes server addresses, so that the exporter's machine and the importer's can compare them. */
public final class ServerAddresses {
    private static final Pattern LOOPBACK = Pattern.compile("(localhost|127(\\.\\d+){3}|\\[?::1]?)(?=:\\d+$|$)");

    private ServerAddresses() {}

    /**
     * Takes a host, with or without a port. Every machine has its own loopback address, so this machine's name replaces
     * that.
     */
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
