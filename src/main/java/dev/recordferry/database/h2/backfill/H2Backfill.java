package dev.recordferry.database.h2.backfill;

import dev.recordferry.database.backfill.BackfillDialect;
import dev.recordferry.database.backfill.SelectedColumn;
import dev.recordferry.database.backfill.SqlSyntax;
import dev.recordferry.database.jdbc.Sql;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.Strings;
import org.h2.api.ErrorCode;

/** Backfills on H2. It has no named locks, so a task's lock is a row that the reader inserts and never commits. */
public record H2Backfill(Sql writer, Sql reader) implements BackfillDialect {
    public static final Set<SqlSyntax> SYNTAX = Set.of(
            SqlSyntax.BACKTICK_IDENTIFIERS,
            SqlSyntax.DOLLAR_QUOTES,
            SqlSyntax.DOUBLE_SLASH_COMMENTS,
            SqlSyntax.NESTED_COMMENTS,
            SqlSyntax.IMPLICIT_COMMIT_ON_DDL);

    @Override
    public void configure(String database, Consumer<Runnable> onClose) {
        for (Sql sql : List.of(writer, reader)) {
            long before = sql.number("SELECT LOCK_TIMEOUT()");
            sql.run("SET LOCK_TIMEOUT 500");
            onClose.accept(() -> sql.run("SET LOCK_TIMEOUT " + before));
        }
    }

    @Override
    public Set<SqlSyntax> syntax() {
        return SYNTAX;
    }

    @Override
    public SelectedColumn column(ResultSetMetaData columns, int index) throws SQLException {
        return new H2Column(
                columns.getColumnLabel(index),
                columns.getColumnType(index),
                columns.getColumnTypeName(index).toLowerCase(Locale.ROOT),
                columns.getPrecision(index),
                columns.getScale(index));
    }

    @Override
    public boolean tryLock(String task) {
        try {
            reader.run("INSERT INTO " + STATE_TABLE + " (task, format) VALUES (?, 0)", "*" + task);
            return true;
        } catch (Sql.Failed e) {
            if (!isLockConflict(e.reason())) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void unlock(String task) {
        reader.rollback();
    }

    @Override
    public boolean isLocked(String task) {
        reader.run("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
        return reader.exists("SELECT 1 FROM " + STATE_TABLE + " WHERE task = ?", "*" + task);
    }

    /** The reader needs no rollback to release its snapshot, which ends with each statement. */
    @Override
    public boolean locksInStateTable() {
        return true;
    }

    @Override
    public boolean isLockConflict(SQLException e) {
        return "40001".equals(e.getSQLState())
                || e.getErrorCode() == ErrorCode.LOCK_TIMEOUT_1
                || e.getErrorCode() == ErrorCode.CONCURRENT_UPDATE_1;
    }

    @Override
    public boolean isMissingTable(SQLException e) {
        return Strings.CS.equalsAny(e.getSQLState(), "42S02", "42S03", "42S04");
    }

    @Override
    public String stateTableDdl(String ddl) {
        return ddl.replace("TEXT", "VARCHAR");
    }

    @Override
    public int initialFetchSize() {
        return 0;
    }
}
