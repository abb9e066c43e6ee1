package dev.recordferry.database.read;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.util.List;

/** A snapshot was refused because its user may not read some tables. One without them may succeed. */
public final class UnreadableTablesException extends FerryException {
    private static final long serialVersionUID = 1L;

    private final transient List<TableName> tables;

    UnreadableTablesException(List<TableName> tables, String what, String remedy) {
        super(what, remedy);
        this.tables = tables;
    }

    public List<TableName> tables() {
        return tables;
    }
}
