package dev.recordferry.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;

/** A database server of the benchmark's own, on loopback. */
interface Host extends AutoCloseable {
    /** With all that is needed to log in. */
    String url(String database);

    void create(String database);

    void drop(String database);

    /** Writes out what earlier work has left. */
    void settle();

    /** For each table, a text that is the same wherever it has the same rows. */
    Map<String, String> digests(String database);

    @Override
    void close() throws IOException;

    static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }
}
