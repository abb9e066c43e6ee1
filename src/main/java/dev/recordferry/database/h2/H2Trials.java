package dev.recordferry.database.h2;

import dev.recordferry.database.h2.apply.ValueCoercion;
import dev.recordferry.database.h2.catalog.DataTypes;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.sample.SqlTrials;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.sql.SQLSyntaxErrorException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.h2.command.CommandInterface;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.result.ResultInterface;
import org.h2.util.HasSQL;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** Converts values as an import would, and leaves domains and checks to the database. */
public final class H2Trials implements SqlTrials.Server {
    private final Sql sql;
    private final DataTypes types;
    private final ValueCoercion fit;

    public H2Trials(Sql sql, DataTypes types) {
        this.sql = sql;
        this.types = types;
        this.fit = new ValueCoercion(sql);
    }

    /** Empty if the column's type cannot hold the value. */
    public Optional<String> literal(Column column, @Nullable String value) {
        return fit.fit(value, types.of(column.type())).map(fitted -> fitted.getSQL(HasSQL.DEFAULT_SQL_FLAGS));
    }

    @Override
    public Optional<String> select(List<Column> columns, List<List<@Nullable String>> rows, int number) {
        StringJoiner values = new StringJoiner(", ");
        for (List<@Nullable String> row : rows) {
            StringJoiner fields = new StringJoiner(", ", "ROW(", ")");
            for (int i = 0; i < columns.size(); i++) {
                Optional<String> literal = literal(columns.get(i), row.get(i));
                if (literal.isEmpty()) {
                    return Optional.empty();
                }
                fields.add(
                        "CAST(" + literal.get() + " AS " + columns.get(i).type().sql() + ")");
            }
            values.add(fields.toString());
        }
        return Optional.of("SELECT * FROM (VALUES " + values + ") r ("
                + Sql.quote(columns.stream().map(Column::name).toList()) + ")");
    }

    /** A cast would silently truncate text that is too long. */
    @Override
    public String generate(Column column) {
        boolean text = column.type().holds(DataType.Kind.TEXT) && !types.isDomain(column.type());
        return "CAST((" + column.generated() + ") AS "
                + (text ? "VARCHAR" : column.type().sql()) + ")";
    }

    /** Not through JDBC, which would write a failed statement with its values to the database's trace file. */
    @Override
    public List<Long> count(String query, Map<Integer, List<List<@Nullable String>>> rows) {
        return sql.with(connection -> {
            try (CommandInterface command =
                            connection.unwrap(JdbcConnection.class).getSession().prepareCommand(query);
                    ResultInterface result = command.executeQuery(0, 1, false)) {
                result.next();
                return Stream.of(result.currentRow())
                        .limit(result.getVisibleColumnCount())
                        .map(Value::getLong)
                        .toList();
            } catch (DbException e) {
                if (!connection.isValid(0)) {
                    throw e.getSQLException();
                }
                throw new SqlTrials.Refused(!(e.getSQLException() instanceof SQLSyntaxErrorException));
            }
        });
    }
}
