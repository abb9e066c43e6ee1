package dev.recordferry.app.notify;

import dev.recordferry.config.Secret;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.NetworkFailure;
import dev.recordferry.model.Problem;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The endpoint of {@code notify.url}. The URL is a secret, so no failure has the client's message, its cause, or the reply. */
public final class Webhook {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Secret url;
    private final Duration timeout;

    public Webhook(Secret url) {
        this(url, TIMEOUT);
    }

    Webhook(Secret url, Duration timeout) {
        this.url = url;
        this.timeout = timeout;
    }

    /** Makes one attempt, and throws unless the answer is a success. */
    public void post(Notification notification) {
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NEVER)
                .build();
        HttpRequest request = HttpRequest.newBuilder(URI.create(url.value()))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(notification.json()))
                .build();
        // The request's own timeout would not cover an answer whose body never ends.
        Future<HttpResponse<Void>> answer = client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
        try {
            requireSuccess(answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS).statusCode());
        } catch (ExecutionException e) {
            throw failure(NetworkFailure.of(e).orElse(NetworkFailure.CLOSED).reason());
        } catch (TimeoutException e) {
            throw failure(NetworkFailure.TIMEOUT.reason());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("the request was interrupted");
        } finally {
            answer.cancel(true);
        }
    }

    private static void requireSuccess(int status) {
        if (status / 100 != 2) {
            String redirect = status / 100 == 3 ? ", a redirect, which is never followed" : "";
            throw failure("it answered HTTP " + status + redirect);
        }
    }

    private static FerryException failure(String reason) {
        return new FerryException(Problem.of("Cannot post to the webhook")
                .because(reason)
                .remedy("Check recordferry.notify.url, and that this host can reach it."));
    }
}
