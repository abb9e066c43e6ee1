package dev.recordferry.database.bson;

import com.mongodb.MongoSocketException;
import com.mongodb.ServerAddress;
import com.mongodb.connection.AsyncCompletionHandler;
import com.mongodb.internal.connection.OperationContext;
import com.mongodb.internal.connection.Stream;
import dev.recordferry.database.watchdog.ServerSession;
import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.database.watchdog.WatchedSocket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.bson.ByteBuf;
import org.bson.ByteBufNIO;

/** One connection of a {@link WatchedMongoClient}. */
final class WatchedMongoStream implements Stream {
    /** The session of the command that this thread writes next. The driver announces it on the same thread. */
    static final ThreadLocal<ServerSession> NEXT_COMMAND = new ThreadLocal<>();

    /** A larger message goes in pieces, so that a slow network shows progress. */
    private static final int PIECE_BYTES = 256 * 1024;

    private final Stream stream;
    private final Watchdog.Watch watch;

    WatchedMongoStream(Stream stream, Watchdog watchdog) {
        this.stream = stream;
        this.watch = watchdog.watch(() -> WatchedSocket.abortSocketOf(stream));
    }

    @Override
    public void open(OperationContext context) throws IOException {
        watched(() -> {
            stream.open(context);
            return stream;
        });
    }

    @Override
    public void write(List<ByteBuf> buffers, OperationContext context) throws IOException {
        ServerSession session = NEXT_COMMAND.get();
        NEXT_COMMAND.remove();
        if (session != null) {
            watch.session(session);
        }
        for (ByteBuf buffer : buffers) {
            if (buffer.limit() <= PIECE_BYTES) {
                writePiece(buffer, context);
                continue;
            }
            for (int from = 0; from < buffer.limit(); from += PIECE_BYTES) {
                byte[] piece = new byte[Math.min(PIECE_BYTES, buffer.limit() - from)];
                buffer.get(from, piece);
                writePiece(new ByteBufNIO(ByteBuffer.wrap(piece)), context);
            }
        }
    }

    private void writePiece(ByteBuf piece, OperationContext context) throws IOException {
        watched(() -> {
            stream.write(List.of(piece), context);
            return piece;
        });
    }

    @Override
    public ByteBuf read(int bytes, OperationContext context) throws IOException {
        if (bytes <= PIECE_BYTES) {
            return watched(() -> stream.read(bytes, context));
        }
        ByteBuf message = stream.getBuffer(bytes);
        while (message.position() < bytes) {
            ByteBuf piece = read(Math.min(PIECE_BYTES, bytes - message.position()), context);
            message.put(piece.array(), 0, piece.limit());
            piece.release();
        }
        return message.flip();
    }

    private <T> T watched(IOSupplier<T> call) throws IOException {
        watch.beginWait();
        try {
            return call.get();
        } catch (IOException | MongoSocketException e) {
            String failure = watch.failure();
            if (failure != null) {
                throw new MongoSocketException(failure + ".", getAddress(), e);
            }
            throw e;
        } finally {
            watch.endWait();
        }
    }

    @Override
    public void close() {
        // Under TLS this waits for a blocked write, which the watch must still be able to end.
        stream.close();
        watch.stop();
    }

    @Override
    public boolean isClosed() {
        return stream.isClosed();
    }

    @Override
    public ServerAddress getAddress() {
        return stream.getAddress();
    }

    @Override
    public ByteBuf getBuffer(int size) {
        return stream.getBuffer(size);
    }

    @Override
    public void openAsync(OperationContext context, AsyncCompletionHandler<Void> handler) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void writeAsync(List<ByteBuf> buffers, OperationContext context, AsyncCompletionHandler<Void> handler) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void readAsync(int bytes, OperationContext context, AsyncCompletionHandler<ByteBuf> handler) {
        throw new UnsupportedOperationException();
    }
}
