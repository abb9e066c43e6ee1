package dev.recordferry.app.notify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.function.Uncheck;

/** A webhook on loopback, which keeps what is posted to it. */
final class TestWebhook implements AutoCloseable {
    static final String TOKEN = "T0KEN-in-the-path";

    final List<JsonNode> posts = new CopyOnWriteArrayList<>();
    volatile int status = 200;
    volatile String location = "";
    private final HttpServer server =
            Uncheck.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));

    TestWebhook() {
        server.createContext("/hooks/" + TOKEN, exchange -> {
            try (exchange) {
                if (!"application/json".equals(exchange.getRequestHeaders().getFirst("Content-Type"))) {
                    throw new IOException("not JSON");
                }
                posts.add(new JsonMapper().readTree(exchange.getRequestBody()));
                exchange.getResponseHeaders().add("Location", location);
                exchange.sendResponseHeaders(status, -1);
            }
        });
        server.start();
    }

    /** A loopback port on which nothing listens. */
    static int closedPort() {
        try (TestWebhook closed = new TestWebhook()) {
            return closed.server.getAddress().getPort();
        }
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hooks/" + TOKEN;
    }

    /** Such as {@code exporter primary failed}. */
    List<String> events() {
        return posts.stream()
                .map(post ->
                        post.get("part").asText() + " " + post.get("status").asText())
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
