package dev.recordferry.database.h2.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.tx.Transaction;
import org.h2.mvstore.tx.TransactionStore;

/**
 * Makes a kill safe for a file that this process holds, in the two ways in which H2 2.5 does not. Older versions have
 * neither fault, but cannot open a file that 2.5 has written. SQL offers no remedy, so this uses H2's internals.
 */
final class CrashRecovery {
    private CrashRecovery() {}

    /** Returns whether the file needed mending. It should then be opened anew, since H2 has read it as it was. */
    static boolean guard(Connection connection) throws SQLException {
        if (!(connection.unwrap(JdbcConnection.class).getSession() instanceof SessionLocal session)) {
            return false;
        }
        Database database = session.getDatabase();
        if (!database.isPersistent() || database.isReadOnly()) {
            return false;
        }
        // The background writer can store a chunk that omits the one before it, and a file that ends so never opens.
        database.setWriteDelay(0);
        try {
            return finishCommits(database.getStore().getTransactionStore());
        } catch (ReflectiveOperationException e) {
            throw new SQLException("A commit that a crash cut short cannot be finished by this version of H2.", e);
        }
    }

    /** H2 finds a commit that was cut short, and then leaves it so: half its rows show, and the rest stay locked. */
    private static synchronized boolean finishCommits(TransactionStore store) throws ReflectiveOperationException {
        List<Transaction> committed = store.getOpenTransactions().stream()
                .filter(each -> each.getStatus() == Transaction.STATUS_COMMITTED && each.hasChanges())
                .toList();
        boolean any = false;
        for (Transaction transaction : committed) {
            boolean hasSession =
                    !FieldUtils.readField(transaction, "ownerId", true).equals(0);
            if (!hasSession) {
                MethodUtils.invokeMethod(store, true, "commit", transaction, true);
                MethodUtils.invokeMethod(store, true, "endTransaction", transaction, true);
                any = true;
            }
        }
        return any;
    }
}
