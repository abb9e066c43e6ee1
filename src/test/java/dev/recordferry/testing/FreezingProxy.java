package dev.recordferry.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.recordferry.model.runtime.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.IOUtils;

/** A TCP proxy on loopback. A frozen connection stays open at both ends, and passes on nothing, not even a close. */
public final class FreezingProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final int serverPort;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final List<AtomicBoolean> frozen = new CopyOnWriteArrayList<>();
    private final AtomicReference<String> trigger = new AtomicReference<>();
    private volatile boolean triggerFreezesAll;
    private volatile boolean freezeNew;

    /** In front of the loopback server that this URL names. */
    public FreezingProxy(String url) {
        serverPort = URI.create(url.substring(url.indexOf("//")).split("[;?]", -1)[0])
                .getPort();
        try {
            listener = new ServerSocket();
            listener.setReceiveBufferSize(64 * 1024);
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Parallel.inBackground(this::accept);
    }

    /** The same URL, through this proxy. */
    public String url(String direct) {
        return direct.replace(":" + serverPort, ":" + listener.getLocalPort());
    }

    /** Freezes the first connection that carries this text, in either direction. */
    public void freezeOneAt(String text) {
        trigger.set(text);
    }

    /** Freezes all connections, new ones too, when one carries this text. */
    public void freezeAllAt(String text) {
        triggerFreezesAll = true;
        trigger.set(text);
    }

    public void freezeOpenConnections() {
        frozen.forEach(connection -> connection.set(true));
    }

    public void freezeAll() {
        freezeNew = true;
        freezeOpenConnections();
    }

    /** Those that are frozen stay so. */
    public void forwardNewConnections() {
        freezeNew = false;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                sockets.add(client);
                AtomicBoolean state = new AtomicBoolean(freezeNew);
                if (!state.get()) {
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                    sockets.add(server);
                    frozen.add(state);
                    Parallel.inBackground(() -> forward(client, server, state));
                    Parallel.inBackground(() -> forward(server, client, state));
                }
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void forward(Socket from, Socket to, AtomicBoolean isFrozen) {
        byte[] buffer = new byte[64 * 1024];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                String text = trigger.get();
                if (text != null
                        && new String(buffer, 0, count, ISO_8859_1).contains(text)
                        && trigger.compareAndSet(text, null)) {
                    isFrozen.set(true);
                    if (triggerFreezesAll) {
                        freezeAll();
                    }
                }
                if (isFrozen.get()) {
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException ended) {
            // Passed on below.
        }
        if (!isFrozen.get()) {
            IOUtils.closeQuietly(from, to);
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        sockets.forEach(IOUtils::closeQuietly);
    }
}
