package dev.recordferry.backfill;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.BatchUpdate;
import dev.recordferry.backfill.sql.Dialect;
import dev.recordferry.backfill.sql.NamedParameterSql;
import dev.recordferry.backfill.sql.RepeatedHour;
import dev.recordferry.backfill.sql.SelectedColumn;
import dev.recordferry.config.SettingsException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** A task's {@code execute}. All statements of one row run before those of the next. */
final class StatementWork implements RowWork {
    private final BackfillConnections session;
    private final List<NamedParameterSql> texts;
    private final List<NamedParameterSql.Bound> bound;

    /** The other engines go on after a statement of a JDBC batch has failed, and would wait for each locked row in turn. */
    private final boolean pipelined;

    private final Optional<BatchUpdate> atOnce;

    StatementWork(BackfillConnections session, List<String> execute, List<SelectedColumn> fields) {
        this.session = session;
        this.texts = execute.stream()
                .flatMap(text -> session.parse("execute", text).stream())
                .toList();
        this.bound = texts.stream().map(text -> text.bind(fields)).toList();
        if (texts.stream().anyMatch(NamedParameterSql::endsTransaction)) {
            throw new SettingsException(
                    "execute holds a statement that begins or ends a transaction. Remove it: each batch is one already.");
        }
        if (bound.stream().allMatch(statement -> statement.parameters().isEmpty())) {
            throw new SettingsException("execute uses no column of the row, so it would do the same again for each."
                    + " Bind one, as in WHERE " + fields.get(0).name() + " = :"
                    + fields.get(0).name() + ".");
        }
        this.pipelined = session.dialect() == Dialect.POSTGRES
                && texts.size() == 1
                && texts.get(0).has("^(?:update|insert|delete|merge)\\b(?!.*\\breturning\\b)");
        this.atOnce = pipelined ? BatchUpdate.of(session, texts.get(0), fields) : Optional.empty();
    }

    @Override
    public List<NamedParameterSql> statements() {
        return texts;
    }

    @Override
    public OptionalLong apply(List<Map<String, Object>> rows, boolean singly) throws RowFailed {
        OptionalLong changed =
                singly || atOnce.isEmpty() ? OptionalLong.empty() : atOnce.get().apply(rows);
        if (changed.isPresent()) {
            return changed;
        }
        List<PreparedStatement> prepared = new ArrayList<>();
        try {
            for (NamedParameterSql.Bound statement : bound) {
                prepared.add(session.writer().with(open -> open.prepareStatement(statement.sql())));
            }
            return pipelined && !singly ? together(prepared.get(0), rows) : oneByOne(prepared, rows);
        } finally {
            session.writer().with(open -> {
                for (PreparedStatement statement : prepared) {
                    statement.close();
                }
                return open;
            });
        }
    }

    private OptionalLong together(PreparedStatement statement, List<Map<String, Object>> rows) {
        int[] counts = session.writer().with(open -> {
            for (Map<String, Object> row : rows) {
                bind(statement, bound.get(0), row);
                statement.addBatch();
            }
            return statement.executeBatch();
        });
        return IntStream.of(counts).anyMatch(count -> count < 0)
                ? OptionalLong.empty()
                : OptionalLong.of(IntStream.of(counts).asLongStream().sum());
    }

    private OptionalLong oneByOne(List<PreparedStatement> prepared, List<Map<String, Object>> rows) throws RowFailed {
        long changed = 0;
        boolean known = true;
        for (int at = 0; at < rows.size(); at++) {
            try {
                for (int i = 0; i < prepared.size(); i++) {
                    Map<String, Object> row = rows.get(at);
                    Optional<NamedParameterSql.Bound> exact =
                            RepeatedHour.statement(texts.get(i), bound.get(i).parameters(), row);
                    try (PreparedStatement once = exact.isEmpty()
                            ? null
                            : session.writer()
                                    .with(open ->
                                            open.prepareStatement(exact.get().sql()))) {
                        PreparedStatement statement = once == null ? prepared.get(i) : once;
                        bind(statement, exact.orElse(bound.get(i)), row);
                        known &= !statement.execute();
                        changed += Math.max(0, statement.getUpdateCount());
                    }
                }
            } catch (SQLException e) {
                throw new RowFailed(at, session.failed(e));
            }
        }
        return known ? OptionalLong.of(changed) : OptionalLong.empty();
    }

    private static void bind(PreparedStatement statement, NamedParameterSql.Bound text, Map<String, Object> row)
            throws SQLException {
        for (int i = 0; i < text.parameters().size(); i++) {
            SelectedColumn field = text.parameters().get(i);
            field.bind(statement, i + 1, row.get(field.name()));
        }
    }
}
