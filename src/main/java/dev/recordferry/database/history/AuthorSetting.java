package dev.recordferry.database.history;

import dev.recordferry.database.jdbc.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Where a session says who the author of its changes is. It works on any JDBC connection, the caller's own too. */
public enum AuthorSetting {
    /** PostgreSQL's, which ends with the transaction. */
    LOCAL("SELECT current_setting('recordferry.author', true)", "SELECT set_config('recordferry.author', ?, true)"),
    /** MySQL's and H2's, which lasts as long as the connection. */
    VARIABLE("SELECT @recordferry_author", "SET @recordferry_author = ?");

    private final String query;
    private final String assignment;

    AuthorSetting(String query, String assignment) {
        this.query = query;
        this.assignment = assignment;
    }

    public static AuthorSetting of(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL") ? LOCAL : VARIABLE;
    }

    /** Does some work as an author in the open transaction, and puts the setting back however that ends. */
    public <T> T during(Connection connection, String author, Sql.Work<T> work) throws SQLException {
        String before = read(connection);
        // If the work aborts a PostgreSQL transaction this fails too, and the rollback that must follow does its job.
        try (Undo ignored = () -> set(connection, before)) {
            set(connection, author);
            return work.on(connection);
        }
    }

    public @Nullable String read(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getString(1);
        }
    }

    /** Puts something back at the end of a block, without hiding the block's own failure. */
    public interface Undo extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    private void set(Connection connection, @Nullable String author) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(assignment)) {
            statement.setString(1, author == null && this == LOCAL ? "" : author);
            statement.execute();
        }
    }
}
