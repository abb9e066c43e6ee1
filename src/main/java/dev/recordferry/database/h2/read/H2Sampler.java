package dev.recordferry.database.h2.read;

import dev.recordferry.database.h2.catalog.DataTypes;
import dev.recordferry.database.h2.internal.ValueCodec;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.sample.SqlSampler;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.h2.api.ErrorCode;

/** Samples by {@code _ROWID_}, which every table has and which grows with each insert. */
final class H2Sampler extends SqlSampler {
    private static final Order ROW_ID =
            new Order("_ROWID_", Column.of("id", DataType.of("BIGINT", DataType.Kind.INTEGER)));

    private final String database;
    private final Sql sql;
    private final DataTypes types;
    private final Duration timeLimit;

    H2Sampler(H2Snapshot snapshot, DataTypes types, Duration timeLimit) {
        super(snapshot, new H2ValidationSession(snapshot.sql(), types));
        this.database = snapshot.database();
        this.sql = snapshot.sql();
        this.types = types;
        this.timeLimit = timeLimit;
    }

    @Override
    protected String field(Column column, boolean truncate) {
        String name = Sql.quote(column.name());
        String type = column.type().kind() == DataType.Kind.TEXT ? "VARCHAR" : "VARBINARY";
        return truncate ? "CAST(%s AS %s(%s))".formatted(name, type, MAX_VALUE_LENGTH) : name;
    }

    @Override
    protected String name(Table table) {
        return Sql.quote(table.name());
    }

    /** H2's query timeout is a setting of the session. */
    @Override
    protected void read(Table fields, String query, Consumer<byte[]> each) {
        sql.run("SET QUERY_TIMEOUT " + timeLimit.toMillis());
        sql.perform(connection -> {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery(query)) {
                while (rows.next()) {
                    each.accept(ValueCodec.line(rows));
                }
            } catch (SQLException e) {
                if (e.getErrorCode() != ErrorCode.STATEMENT_WAS_CANCELED) {
                    throw H2Snapshot.readFailed(database, fields.name(), e, true);
                }
            }
        });
        sql.run("SET QUERY_TIMEOUT 0");
    }

    @Override
    protected Optional<Order> order(Table table) {
        return Optional.of(ROW_ID);
    }

    @Override
    protected String oneIn(Table table, long rows) {
        return "ORA_HASH(_ROWID_, " + (rows - 1) + ") = 0";
    }

    @Override
    protected String literal(Column column, String value) {
        return types.type(column.type()).literal(value).orElse("NULL");
    }
}
