package dev.recordferry.app.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.testing.Installed;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ArrayUtils;
import org.awaitility.core.ThrowingRunnable;

/** A {@code run} process with its status page on a free port of loopback. */
final class Served implements AutoCloseable {
    final int port;
    final Jar jar;
    private final Path folder;

    Served(Sync sync, String... options) throws IOException {
        try (ServerSocket free = listener()) {
            port = free.getLocalPort();
        }
        folder = sync.folder;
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

    /** The page's document as Chromium has built it. */
    String inChromium(String path, Path screenshot) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Installed.program("chromium").orElseThrow().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Files.createTempDirectory(folder, "chromium"),
                "--window-size=1320,900",
                "--screenshot=" + screenshot.toAbsolutePath(),
                "--dump-dom"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        command.add("http://127.0.0.1:" + port + path);
        Path dom = folder.resolve("dom.html");
        Path log = folder.resolve("chromium.log");
        Process browser = new ProcessBuilder(command)
                .redirectOutput(dom.toFile())
                .redirectError(log.toFile())
                .start();
        try {
            assertThat(browser.onExit().orTimeout(2, TimeUnit.MINUTES).join().exitValue())
                    .as(Files.readString(log))
                    .isZero();
        } finally {
            browser.destroyForcibly();
        }
        return Files.readString(dom);
    }

    @Override
    public void close() {
        jar.close();
    }
}
