package dev.recordferry.database;

import dev.recordferry.model.Sequence;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.OptionalLong;

/** The sequences of a target, the counters of identity columns among them. */
public interface Sequences {
    /** Those that the importer may change, under the names that {@link Column#sequence} uses. */
    List<Sequence> all();

    /** The greatest value of an integer column within these bounds, or else the least. */
    OptionalLong extreme(TableName table, String column, long from, long to, boolean greatest);

    /** Makes {@code next} the value that the sequence gives out next, no later than the commit. */
    void restart(Sequence sequence, long next);
}
