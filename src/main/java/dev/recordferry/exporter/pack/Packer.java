package dev.recordferry.exporter.pack;

import static java.util.Objects.requireNonNull;

import org.apache.camel.AggregationStrategy;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** The route's aggregator: gathers pieces into the file that they were cut for. */
public final class Packer implements AggregationStrategy {
    public long fileOf(FileChunk piece) {
        return piece.file().id();
    }

    @Override
    public Exchange aggregate(@Nullable Exchange file, @Nullable Exchange next) {
        FileChunk piece = requireNonNull(requireNonNull(next).getMessage().getBody(FileChunk.class));
        Exchange gathered = file == null ? next : file;
        gathered.getMessage().setBody(piece.addToFile());
        return gathered;
    }

    public boolean isComplete(PackedFile file) {
        return file.complete();
    }
}
