package dev.recordferry.storage;

import dev.recordferry.model.runtime.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.input.ProxyInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;

/** Aborts an upload that makes no progress. A socket's timeout covers only reads. */
record WriteTimeoutClient(SdkHttpClient client, Duration timeout) implements SdkHttpClient {
    private static final int CHECKS = 4;

    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        return request.contentStreamProvider()
                .<ExecutableHttpRequest>map(body -> new Upload(request, body))
                .orElseGet(() -> client.prepareRequest(request));
    }

    @Override
    public String clientName() {
        return client.clientName();
    }

    @Override
    public void close() {
        client.close();
    }

    private final class Upload implements ExecutableHttpRequest {
        private final ExecutableHttpRequest request;
        private final AtomicInteger idleChecks = new AtomicInteger();
        private volatile boolean timedOut;

        Upload(HttpExecuteRequest original, ContentStreamProvider body) {
            request = client.prepareRequest(HttpExecuteRequest.builder()
                    .request(original.httpRequest())
                    .metricCollector(original.metricCollector().orElse(null))
                    .contentStreamProvider(() -> reportingProgress(body.newStream()))
                    .build());
        }

        private InputStream reportingProgress(InputStream body) {
            return new ProxyInputStream(body) {
                @Override
                protected void afterRead(int count) {
                    idleChecks.set(0);
                }
            };
        }

        @Override
        public HttpExecuteResponse call() throws IOException {
            Future<?> checks = Ticker.every(timeout.dividedBy(CHECKS), this::check);
            try {
                return request.call();
            } catch (IOException e) {
                throw timedOut ? new SocketTimeoutException("Write timed out") : e;
            } finally {
                checks.cancel(false);
            }
        }

        private void check() {
            if (idleChecks.incrementAndGet() > CHECKS) {
                timedOut = true;
                abort();
            }
        }

        @Override
        public void abort() {
            request.abort();
        }
    }
}
