package dev.recordferry.database.postgres;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Target;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.jdbc.LockConflicts;
import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.apply.PostgresScripts;
import dev.recordferry.database.postgres.apply.PostgresWriter;
import dev.recordferry.database.postgres.catalog.PostgresSequences;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.AdvisoryLock;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.connection.WalWriterWaker;
import dev.recordferry.database.postgres.ddl.NewTables;
import dev.recordferry.database.postgres.ddl.PostgresSchema;
import dev.recordferry.database.postgres.ddl.ShadowTableLoader;
import dev.recordferry.database.postgres.virtual.VirtualTableWriter;
import dev.recordferry.database.script.ScriptRunner;
import dev.recordferry.database.write.LockWaitReporter;
import dev.recordferry.database.write.SpareConnection;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.database.write.SqlRunTable;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A PostgreSQL database that one importer has locked with an {@link AdvisoryLock}. */
final class PostgresTarget implements Target {

    private final Connections connections;
    private final Sql sql;
    private final SqlLedger ledger;
    private final SqlRunTable runTable;
    private final NewTables newTables;
    private final PostgresWriter writer;
    private final PostgresSchema schema;
    private final LockWaitReporter lockWaits;
    private final WalWriterWaker walWriter;

    private PostgresTarget(
            Connections connections, SpareConnection spareConnection, Sql sql, String importer, Report report) {
        this.connections = connections;
        this.sql = sql;
        this.ledger = new SqlLedger(sql, importer, new LedgerTables(sql));
        this.runTable = new SqlRunTable(sql, importer, new RunTableLocation(sql));
        this.newTables = new NewTables(new ShadowTableLoader(connections, sql, importer));
        LedgerTables ledgerTables = new LedgerTables(sql);
        this.writer = new PostgresWriter(
                sql,
                newTables,
                new VirtualTableWriter(sql, importer, () -> ledgerTables.find().orElseGet(ledgerTables::create)));
        this.schema = new PostgresSchema(connections, sql, newTables);
        long pid = sql.number("SELECT pg_backend_pid()");
        sql.perform(connection -> connection.setAutoCommit(false));
        this.lockWaits = new LockWaitReporter(
                connections.describe(), () -> spareConnection.use(() -> blockers(connections, pid)), report);
        this.walWriter = new WalWriterWaker(connections, report);
    }

    static PostgresTarget open(
            Connections connections, SpareConnection spareConnection, String importer, Report report) {
        Sql sql = connections.open(LockConflicts.alwaysThrown(connections::failed));
        return sql.closeOnFailure(() -> {
            sql.run(Connections.TCP_KEEPALIVE);
            Connections.abortOnDisconnect(sql);
            AdvisoryLock.ofImporter(importer).take(sql, connections.describe(), report);
            sql.run("""
                    SET default_transaction_isolation = 'read committed'; SET lock_timeout = '2min'; SET random_page_cost = 1.1;
                    SET temp_buffers = '64MB'; SET work_mem = '16MB'""");
            return new PostgresTarget(connections, spareConnection, sql, importer, report);
        });
    }

    private static Optional<List<LockHolder>> blockers(Connections connections, long pid) {
        try (Sql other = connections.open()) {
            String query = "SELECT %s FROM pg_stat_activity WHERE pid = ANY (pg_blocking_pids(?::int)) ORDER BY pid";
            List<LockHolder> holders = other.list(query.formatted(AdvisoryLock.HOLDER), LockHolder::read, pid);
            return holders.isEmpty() ? Optional.empty() : Optional.of(holders);
        }
    }

    @Override
    public void configure(boolean fireTriggers, boolean dryRun) {
        walWriter.startBeside(sql);
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public Ledger.RunTable runTable() {
        return runTable;
    }

    @Override
    public TargetSchema schema() {
        return schema;
    }

    @Override
    public RowWriter writer() {
        return writer;
    }

    @Override
    public Sequences sequences() {
        return new PostgresSequences(sql);
    }

    @Override
    public void requirePrivileges(List<TableName> tables, boolean creating) {
        Relations relations = Relations.read(sql);
        List<TableName> ordinary =
                tables.stream().filter(table -> !VirtualTables.isVirtual(table)).toList();
        String oids = Relations.oids(relations.withPartitions(relations.named(ordinary)));
        List<String> remedies = new ArrayList<>(sql.texts("""
                SELECT format('ALTER TABLE %%s OWNER TO %%I;', oid::regclass, current_user) FROM pg_class
                WHERE oid = ANY (%s) AND NOT pg_has_role(relowner, 'USAGE')
                UNION ALL
                SELECT format('GRANT TEMPORARY ON DATABASE %%I TO %%I;', current_database(), current_user)
                WHERE NOT has_database_privilege(current_database(), 'TEMPORARY')""".formatted(oids)));
        remedies.addAll(VirtualTableWriter.missingGrants(sql, tables));
        LedgerTables ledgerTables = new LedgerTables(sql);
        if ((creating || ledgerTables.find().isEmpty())
                && ledgerTables.creatableSchema().isEmpty()) {
            remedies.add(ledgerTables.grant());
        }
        if (!remedies.isEmpty()) {
            throw new FerryException(
                    "The user of " + connections.describe() + " lacks what an import needs",
                    "Have an administrator run:\n  " + String.join("\n  ", remedies));
        }
    }

    @Override
    public ScriptRunner scripts(Report report) {
        return new PostgresScripts(sql, report);
    }

    @Override
    public void commit() {
        writer.endTransaction();
        sql.commit();
        newTables.clear();
    }

    @Override
    public void rollback() {
        writer.discard();
        sql.rollback();
        newTables.clear();
    }

    /** The import's own connection is left alone, since it has to drop the shadow tables and record the failure. */
    @Override
    public void cancel() {
        newTables.shadowTables().abort();
    }

    /** Shadow tables are dropped while the lock is still held, or else by the next import. */
    @Override
    public void close() {
        lockWaits.close();
        walWriter.close();
        writer.close();
        newTables.shadowTables().close();
        try (sql) {
            if (newTables.shadowTables().begun()) {
                rollback();
                newTables.shadowTables().dropLeftovers(sql);
                sql.commit();
            }
        } catch (FerryException connectionLost) {
            // The next import drops them.
        }
    }
}
