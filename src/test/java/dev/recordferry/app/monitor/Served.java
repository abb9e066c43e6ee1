package dev.recordferry.app.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.awaitility.core.ThrowingRunnable;

/** A {@code run} process with its status page on a free port of loopback. */
final class Served implements AutoCloseable {
    final int port;
    final Jar jar;

    Served(Sync sync, String... options) throws IOException {
        try (ServerSocket free = listener()) {
            port = free.getLocalPort();
        }
        jar = sync.set("http.port", port).start(List.of(), ArrayUtils.insert(0, options, "run"));
    }

    static ServerSocket listener() throws IOException {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(300))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    /** The whole response, from its status line on. */
    String get(String path, String... headers) throws IOException {
        return ask("GET " + path, "localhost:" + port, headers);
    }

    String ask(String request, String host, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            String more = Arrays.stream(headers).map(header -> header + "\r\n").collect(joining());
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n" + more + "\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() {
        jar.close();
    }
}
