package dev.recordferry.app.monitor;

import static dev.recordferry.app.monitor.Served.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.recordferry.testing.Installed;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** One tab of a headless Chromium that can reach only 127.0.0.1, driven through the DevTools protocol. */
final class Chromium implements AutoCloseable {
    private static final JsonMapper JSON = new JsonMapper();

    private final Map<Integer, CompletableFuture<JsonNode>> replies = new ConcurrentHashMap<>();
    private final Process process;
    private final WebSocket socket;
    private String session;

    Chromium(Path profile) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Installed.program("chromium").orElseThrow().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-extensions",
                "--disable-sync",
                "--no-proxy-server",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + Files.createDirectories(profile)));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        command.add("about:blank");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(profile.resolve("chromium.log").toFile())
                .start();
        try {
            socket = connect(profile.resolve("DevToolsActivePort"));
            JsonNode tab = send("Target.createTarget", Map.of("url", "about:blank"));
            session = send("Target.attachToTarget", Map.of("targetId", tab.get("targetId"), "flatten", true))
                    .get("sessionId")
                    .asText();
            send("Emulation.setFocusEmulationEnabled", Map.of("enabled", true));
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    private WebSocket connect(Path portAndPath) throws IOException {
        eventually(() -> assertThat(Files.readAllLines(portAndPath)).hasSize(2));
        URI address = URI.create("ws://127.0.0.1:" + String.join("", Files.readAllLines(portAndPath)));
        return HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(address, new Replies())
                .join();
    }

    /** Calls a method of the protocol, and returns its result. */
    JsonNode send(String method, Map<String, ?> parameters) {
        int id = replies.size() + 1;
        CompletableFuture<JsonNode> reply = new CompletableFuture<>();
        replies.put(id, reply);
        var request = JSON.createObjectNode().put("id", id).put("method", method);
        request.set("params", JSON.valueToTree(parameters));
        if (session != null) {
            request.put("sessionId", session);
        }
        socket.sendText(request.toString(), true).join();
        JsonNode answer = reply.orTimeout(1, MINUTES).join();
        assertThat(answer.has("error")).as("%s: %s", method, answer).isFalse();
        return answer.get("result");
    }

    void open(String url) {
        send("Page.navigate", Map.of("url", url));
        eventually(() -> assertThat(evaluate("document.readyState + ' ' + location.href"))
                .isEqualTo("complete " + url));
    }

    /** The value of a script's last expression as text, once it has one. */
    String evaluate(String script) {
        JsonNode answer =
                send("Runtime.evaluate", Map.of("expression", script, "returnByValue", true, "awaitPromise", true));
        assertThat(answer.has("exceptionDetails")).as("%s", answer).isFalse();
        return answer.at("/result/value").asText();
    }

    /** The text that a reader sees in the first element that matches. */
    String text(String selector) {
        return evaluate("document.querySelector('" + selector + "').innerText");
    }

    /** @param scheme {@code light} or {@code dark} */
    void emulate(int width, String scheme) {
        send(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
        send(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    void pressEnter() {
        send(
                "Input.dispatchKeyEvent",
                Map.of("type", "keyDown", "key", "Enter", "windowsVirtualKeyCode", 13, "text", "\r"));
        send("Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", "Enter", "windowsVirtualKeyCode", 13));
    }

    /** Saves the whole page as a PNG file. */
    void screenshot(Path file) throws IOException {
        JsonNode image = send("Page.captureScreenshot", Map.of("captureBeyondViewport", true));
        Files.write(file, Base64.getDecoder().decode(image.get("data").asText()));
    }

    /** Ends its child processes too, which would otherwise write into a profile that is being deleted. */
    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    private final class Replies implements WebSocket.Listener {
        private final StringBuilder message = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            message.append(part);
            if (last) {
                try {
                    JsonNode reply = JSON.readTree(message.toString());
                    if (reply.has("id")) {
                        replies.get(reply.get("id").asInt()).complete(reply);
                    }
                } catch (JsonProcessingException e) {
                    replies.values().forEach(waiting -> waiting.completeExceptionally(e));
                }
                message.setLength(0);
            }
            from.request(1);
            return null;
        }
    }
}
