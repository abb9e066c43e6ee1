package dev.recordferry.database;

import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Sequence;
import java.util.List;
import java.util.OptionalLong;

/** The sequences of a target, including the counters of identity columns. */
public interface Sequences {
    /** Those that the importer may change, under the names that {@link dev.recordferry.model.Column#sequence} uses. */
    List<Sequence> all();

    /** The greatest or the least value of an integer column within these bounds. */
    OptionalLong maxOrMin(TableName table, String column, long from, long to, boolean greatest);

    /** Makes {@code next} the sequence's next value, no later than the commit. */
    void restart(Sequence sequence, long next);
}
