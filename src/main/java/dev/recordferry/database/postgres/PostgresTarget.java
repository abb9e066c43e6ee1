package dev.recordferry.database.postgres;

import dev.recordferry.database.Definitions;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Sequences;
import dev.recordferry.database.Sql;
import dev.recordferry.database.SqlLedger;
import dev.recordferry.database.Target;
import dev.recordferry.database.Writer;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL database that one importer holds, by an advisory lock that lasts as long as its connection. */
final class PostgresTarget implements Target {
    /** The first half of RecordFerry's advisory locks: "Frry" in ASCII. */
    static final int LOCK_CLASS = 0x46727279;

    private final Connections connections;
    private final Sql sql;
    private final SqlLedger ledger;
    private final NewTables newTables;
    private final PostgresWriter writer;
    private final PostgresDefinitions definitions;

    private PostgresTarget(Connections connections, Sql sql, String importer) {
        this.connections = connections;
        this.sql = sql;
        this.ledger = new SqlLedger(sql, importer, new LedgerTables(sql));
        this.newTables = new NewTables(new AsideLoad(connections, sql, importer));
        this.writer = new PostgresWriter(sql, newTables);
        this.definitions = new PostgresDefinitions(connections, sql, newTables);
    }

    static PostgresTarget open(Connections connections, String importer) {
        Sql sql = connections.open(connections::failed);
        try {
            sql.run(Connections.NOTICE_A_DEAD_CLIENT + "; " + """
                    SELECT pg_advisory_lock(%d, %d);
                    SET default_transaction_isolation = 'read committed'; SET lock_timeout = '2min'; SET random_page_cost = 1.1;
                    SET temp_buffers = '64MB'; SET work_mem = '16MB'""".formatted(LOCK_CLASS, importer.hashCode() | 1));
            sql.with(connection -> {
                connection.setAutoCommit(false);
                return connection;
            });
            return new PostgresTarget(connections, sql, importer);
        } catch (FerryException e) {
            sql.close();
            throw e;
        }
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public Definitions definitions() {
        return definitions;
    }

    @Override
    public Writer writer() {
        return writer;
    }

    @Override
    public Sequences sequences() {
        return new PostgresSequences(sql);
    }

    @Override
    public void requirePrivileges(List<TableName> tables, boolean creating) {
        Relations relations = Relations.read(sql);
        List<String> remedies = new ArrayList<>(sql.texts("""
                SELECT format('ALTER TABLE %%s OWNER TO %%I;', oid::regclass, current_user) FROM pg_class
                WHERE oid = ANY (%s) AND NOT pg_has_role(relowner, 'USAGE')
                UNION ALL
                SELECT format('GRANT TEMPORARY ON DATABASE %%I TO %%I;', current_database(), current_user)
                WHERE NOT has_database_privilege(current_database(), 'TEMPORARY')""".formatted(Relations.oids(
                relations.withPartitions(tables.stream().map(relations::get).toList())))));
        LedgerTables ledgerTables = new LedgerTables(sql);
        if ((creating || ledgerTables.find().isEmpty()) && ledgerTables.home().isEmpty()) {
            remedies.add(ledgerTables.grant());
        }
        if (!remedies.isEmpty()) {
            throw new FerryException("The user of " + connections.describe()
                    + " lacks what an import needs. Have an administrator run:\n  " + String.join("\n  ", remedies));
        }
    }

    @Override
    public void commit() {
        writer.endTransaction();
        sql.commit();
        newTables.forget();
    }

    @Override
    public void rollback() {
        writer.forget();
        sql.rollback();
        newTables.forget();
    }

    /** Tables that were loaded aside are dropped while the lock is still held, or else by the next import. */
    @Override
    public void close() {
        newTables.aside().close();
        try (sql) {
            if (newTables.aside().begun()) {
                rollback();
                newTables.aside().dropLeftovers(sql);
                sql.commit();
            }
        } catch (FerryException connectionLost) {
            // The next import drops them.
        }
    }
}
