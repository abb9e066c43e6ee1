package dev.recordferry.backfill;

import dev.recordferry.api.RowProcessor;
import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.JdbcProxies;
import dev.recordferry.backfill.sql.NamedParameterSql;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A task's {@code processor}, on a connection that keeps it from ending the batch's transaction. */
final class ProcessorWork implements RowWork {
    private static final int MOST_REMEMBERED = 100;

    private final BackfillConnections session;
    private final RowProcessor processor;
    private final Connection guarded;
    private final Set<String> harmless = new HashSet<>();

    /** A deadlock has undone earlier rows too, so it counts even if the processor catches it. */
    private @Nullable SQLException contention;

    ProcessorWork(BackfillConnections session, RowProcessor processor) {
        this.session = session;
        this.processor = processor;
        this.guarded = session.writer()
                .with(real -> JdbcProxies.of(Connection.class, call -> switch (call.name()) {
                    case "close" -> null;
                    case "commit", "abort" -> throw refusal();
                    case "rollback", "setAutoCommit" -> {
                        if (call.first() == null || Objects.equals(call.first(), true)) {
                            throw refusal();
                        }
                        yield call.on(real);
                    }
                    default -> pass(call, real);
                }));
    }

    static RowProcessor load(String name) {
        try {
            return Class.forName(name, true, Thread.currentThread().getContextClassLoader())
                    .asSubclass(RowProcessor.class)
                    .getConstructor()
                    .newInstance();
        } catch (ClassNotFoundException e) {
            throw new SettingsException(
                    "There is no class " + name
                            + ". Give the processor's name with its package, and put its jar into plugins/ beside the settings.");
        } catch (ClassCastException | NoSuchMethodException | IllegalAccessException | InstantiationException e) {
            throw new SettingsException("The processor " + name + " must be a public class that implements "
                    + RowProcessor.class.getName() + ", with a public constructor without parameters.");
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new FerryException(
                    "Cannot make the processor " + name + ": " + ExceptionUtils.getRootCauseMessage(e), e);
        }
    }

    private @Nullable Object pass(JdbcProxies.Call call, Object real) throws Throwable {
        if (call.first() instanceof String sql
                && (call.name().startsWith("prepare")
                        || call.name().startsWith("execute")
                        || call.name().equals("addBatch"))) {
            check(sql);
        }
        try {
            Object result = call.on(real);
            if (result instanceof Statement && Statement.class.isAssignableFrom(call.returns())) {
                return JdbcProxies.of(
                        call.returns(), inner -> inner.name().equals("getConnection") ? guarded : pass(inner, result));
            }
            return result;
        } catch (SQLException e) {
            if (session.dialect().contended(e)) {
                contention = e;
            }
            throw e;
        }
    }

    private void check(String sql) {
        if (!harmless.contains(sql)) {
            if (session.parse("the processor's SQL", sql).stream().anyMatch(NamedParameterSql::endsTransaction)) {
                throw refusal();
            }
            if (harmless.size() < MOST_REMEMBERED) {
                harmless.add(sql);
            }
        }
    }

    private static FerryException refusal() {
        return new FerryException(
                "The processor tried to commit or roll back. Remove that: the backfill commits each batch, together with its place.");
    }

    @Override
    public List<NamedParameterSql> statements() {
        return List.of();
    }

    @Override
    public OptionalLong apply(List<Map<String, Object>> rows, boolean singly) throws RowFailed {
        session.writer().run("SAVEPOINT recordferry_batch");
        contention = null;
        for (int at = 0; at < rows.size(); at++) {
            try {
                processor.process(guarded, Collections.unmodifiableMap(rows.get(at)));
            } catch (Exception e) {
                throw new RowFailed(at, contention == null ? explain(e) : session.failed(contention));
            }
            if (contention != null) {
                throw new RowFailed(at, session.failed(contention));
            }
        }
        try {
            session.writer().run("RELEASE SAVEPOINT recordferry_batch");
        } catch (Sql.Failed e) {
            throw new FerryException(
                    "The batch's transaction did not outlast the processor, which has hidden an SQL error or"
                            + " committed behind the connection that it was given. " + e.getMessage(),
                    e);
        }
        return OptionalLong.empty();
    }

    private FerryException explain(Throwable thrown) {
        if (thrown instanceof FerryException explained) {
            return explained;
        }
        return thrown instanceof SQLException refused
                ? session.failed(refused)
                : new FerryException("The processor threw " + ExceptionUtils.getMessage(thrown) + ".", thrown);
    }
}
