package dev.recordferry.app.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.recordferry.app.Ferry;
import dev.recordferry.app.camel.Failure;
import dev.recordferry.config.HttpSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Report;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;

/** Serves {@code /}, {@code /health}, {@code /live} and {@code /metrics}. No request changes anything. */
public final class StatusServer implements AutoCloseable {
    private static final String POLICY = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self';"
            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    private static final Set<String> OPEN_PATHS = Set.of("/health", "/live");
    private static final Pattern RUN = Pattern.compile("run=(\\d{1,18})");

    private record Response(int status, String type, String body) {
        Response(int status, String line) {
            this(status, "text/plain", line + "\n");
        }
    }

    private final HttpSettings settings;
    private final Report report;
    private final StatusCollector collector;
    private final Metrics metrics;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool(
            BasicThreadFactory.builder().namingPattern("status-%d").daemon(true).build());

    /** Starts to serve the components of this name, or all if the name is null. */
    public StatusServer(HttpSettings settings, Ferry ferry, @Nullable String name, Report report) {
        this.settings = settings;
        this.report = report;
        this.collector = new StatusCollector(ferry, name);
        this.metrics = new Metrics(ferry.allComponents(name));
        this.server = bind(settings);
        ferry.lastRuns().onEach(metrics::record);
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
        report.line("The status page is at http://" + settings.address() + "/");
    }

    private static HttpServer bind(HttpSettings settings) {
        // The JDK's server has no other way to set limits. Without them, stalled clients would each keep a thread.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "15");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "256");
        try {
            return HttpServer.create(new InetSocketAddress(InetAddress.getByName(settings.host()), settings.port()), 0);
        } catch (IOException e) {
            throw new FerryException(
                    Problem.of("Cannot listen on " + settings.address())
                            .details(String.valueOf(e.getMessage()))
                            .remedy(
                                    "Set recordferry.http.port to a free port, and recordferry.http.host to an address of this machine."),
                    e);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response;
            try {
                response = response(exchange);
            } catch (RuntimeException e) {
                report.error(
                        "Cannot read the status. " + FerryException.explain(e).getMessage());
                report.detail(Failure.stackTrace(e));
                response = new Response(500, "The status cannot be read. The log says why.");
            }
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", response.type() + "; charset=utf-8");
            headers.set("Content-Security-Policy", POLICY);
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            byte[] body = response.body().getBytes(UTF_8);
            boolean empty = body.length == 0 || exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(response.status(), empty ? -1 : body.length);
            if (!empty) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private Response response(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Headers request = exchange.getRequestHeaders();
        Secret token = settings.token();
        // Prevents DNS rebinding: a site could point its name at 127.0.0.1 and read the page through a browser.
        if (token == null
                && !HttpSettings.isLoopback(requireNonNullElse(request.getFirst("Host"), "localhost")
                        .replaceFirst(":\\d+$", ""))) {
            return new Response(
                    403, "Without recordferry.http.token, only localhost and loopback addresses are served.");
        }
        if (token != null && !OPEN_PATHS.contains(path) && !isAuthorized(request.getFirst("Authorization"), token)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"RecordFerry\", charset=\"UTF-8\"");
            return new Response(401, "Give the token as a bearer token, or as the password with any user name.");
        }
        if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return new Response(405, "Nothing can be changed here.");
        }
        return switch (path) {
            case "/" -> {
                Matcher run =
                        RUN.matcher(requireNonNullElse(exchange.getRequestURI().getQuery(), ""));
                StatusPage page = new StatusPage(collector.verdict());
                yield new Response(200, "text/html", page.render(run.matches() ? Long.valueOf(run.group(1)) : null));
            }
            case "/status.css" -> resource("text/css", "status.css");
            case "/status.js" -> resource("text/javascript", "status.js");
            case "/health" -> collector.verdict().healthy() ? new Response(200, "ok") : new Response(503, "failing");
            case "/live" -> new Response(200, "alive");
            case "/metrics" -> new Response(200, Metrics.CONTENT_TYPE, metrics.scrape(collector.verdict()));
            default -> new Response(404, "There are /, /health, /live and /metrics.");
        };
    }

    private static Response resource(String type, String name) throws IOException {
        return new Response(200, type, IOUtils.resourceToString("/dev/recordferry/app/monitor/" + name, UTF_8));
    }

    private static boolean isAuthorized(@Nullable String authorization, Secret token) {
        String[] words = requireNonNullElse(authorization, "").strip().split(" +", 2);
        String given = words.length < 2
                ? ""
                : switch (words[0].toLowerCase(Locale.ROOT)) {
                    case "bearer" -> words[1];
                    case "basic" -> password(words[1]);
                    default -> "";
                };
        // Constant time: it depends only on the length of the first argument.
        return MessageDigest.isEqual(given.getBytes(UTF_8), token.value().getBytes(UTF_8));
    }

    private static String password(String basic) {
        try {
            return StringUtils.substringAfter(new String(Base64.getDecoder().decode(basic), UTF_8), ':');
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
