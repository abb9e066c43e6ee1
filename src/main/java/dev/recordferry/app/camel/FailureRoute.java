package dev.recordferry.app.camel;

import static java.util.Objects.requireNonNull;

import dev.recordferry.app.notify.Notification;
import dev.recordferry.app.notify.Notifier;
import dev.recordferry.app.notify.Webhook;
import dev.recordferry.config.Settings;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Sends failures, and the notifications for {@code notify.url}, to their routes in {@code routes/failure.yaml}. The
 * built-in route for failures does nothing, so the file is loaded only if it is edited, or for a notification.
 */
public final class FailureRoute implements AutoCloseable {
    private static final String ID = "failure";
    private static final String NOTIFY = ID + "-notify-url";
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final Routes routes;

    private final ClassLoader plugins = Thread.currentThread().getContextClassLoader();
    private final Current current;
    private final Notifier notifier;
    private final ExecutorService sender = Executors.newSingleThreadExecutor(BasicThreadFactory.builder()
            .namingPattern("failure-route")
            .daemon(true)
            .build());
    private boolean loaded;

    public FailureRoute(Settings settings, Routes routes) {
        this.routes = routes;
        this.current = new Current(settings.notifyUrl().map(Webhook::new).orElse(null));
        this.notifier = new Notifier(settings, this::post);
    }

    public Notifier notifier() {
        return notifier;
    }

    /** For a failure that belongs to no pipeline. */
    public static void sendStandalone(Settings settings, String part, Outcome failed, boolean notify, Report report) {
        try (Plugins ignored = new Plugins(settings.folder());
                Routes routes = new Routes(settings);
                FailureRoute route = new FailureRoute(settings, routes)) {
            route.send(part, failed, report);
            if (notify) {
                route.notifier.begin(part, report).ended(failed);
            }
        } catch (FerryException e) {
            logRouteFailure(e, report);
        }
    }

    /** Throws if the route cannot be used. Returns false if the user has none. */
    public synchronized boolean load() {
        if (!loaded && routes.files.forUse(ID).get(0).own()) {
            start();
            loaded = true;
        }
        return loaded;
    }

    private void start() {
        routes.start(ID, ID, ID, () -> Map.of(ID, current));
    }

    /** To be called once the failure is in the log. Never throws, and the route's own failure goes only to the log. */
    public void send(String part, Outcome failed, Report report) {
        Failure failure = new Failure(
                Instant.now().truncatedTo(ChronoUnit.SECONDS), part, failed.summary(), failed.safeSummary());
        await(() -> deliver(failure, report), error -> logRouteFailure(error, report), report);
    }

    /** Never throws. Returns whether the notification's route ended well. */
    private boolean post(Notification notification, Report report) {
        AtomicBoolean failed = new AtomicBoolean();
        Consumer<Throwable> onError = error -> {
            failed.set(true);
            report.error("The notification was not sent. " + describe(error));
            report.detail(Failure.stackTrace(error));
        };
        Runnable posting = () -> {
            if (hasNotifyRoute()) {
                routes.send(NOTIFY, notification, Map.of(), onError);
            } else {
                current.post(notification);
            }
        };
        return await(posting, onError, report) && !failed.get();
    }

    /** False for an edited copy of a file that was released without that route, and for one that cannot be loaded. */
    private boolean hasNotifyRoute() {
        try {
            start();
            return routes.context().getRoute(NOTIFY + "/" + ID) != null;
        } catch (FerryException reportedWithTheFailure) {
            return false;
        }
    }

    /** Returns whether the work ended in time, without throwing. */
    private boolean await(Runnable work, Consumer<Throwable> onError, Report report) {
        if (sender.isShutdown()) {
            return false;
        }
        Future<?> sending = sender.submit(() -> {
            Thread.currentThread().setContextClassLoader(plugins);
            work.run();
        });
        try {
            sending.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            return true;
        } catch (ExecutionException e) {
            onError.accept(e);
        } catch (TimeoutException e) {
            sending.cancel(true);
            report.error("The failure route did not end in " + TIMEOUT.toSeconds() + " seconds, and was given up.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    private void deliver(Failure failure, Report report) {
        if (load()) {
            current.failure = failure;
            routes.send(ID, error -> logRouteFailure(error, report));
        }
    }

    private static void logRouteFailure(Throwable error, Report report) {
        report.error("The failure route failed as well. " + describe(error));
        report.detail(Failure.stackTrace(error));
    }

    /** Leaves out an endpoint's own message, which often quotes its URL: a webhook's URL is a secret. */
    private static String describe(Throwable error) {
        FerryException explained = FerryException.explain(error);
        return explained instanceof FerryException.Unexpected
                ? explained.problem().what() + ". Check routes/failure.yaml and its endpoints."
                : explained.problem().message();
    }

    @Override
    public void close() {
        sender.shutdownNow();
    }

    /** What {@code routes/failure.yaml} calls. One failure passes at a time. */
    public static final class Current {
        private volatile @Nullable Failure failure;

        private final @Nullable Webhook webhook;

        private Current(@Nullable Webhook webhook) {
            this.webhook = webhook;
        }

        public void post(Notification notification) {
            requireNonNull(webhook).post(notification);
        }

        public Failure describe() {
            return requireNonNull(failure);
        }
    }
}
