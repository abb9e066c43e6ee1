package dev.recordferry.testing;

/** Lets the importer's user set {@code session_replication_role}. That holds for the whole server, until this is closed. */
public final class ReplicationRoleGrant implements AutoCloseable {
    private final TestDatabase admin;

    public ReplicationRoleGrant(TestDatabase target) {
        admin = ((PostgresServer.Database) target).asSuperuser();
        admin.run("GRANT SET ON PARAMETER session_replication_role TO owner");
    }

    @Override
    public void close() {
        admin.run("REVOKE SET ON PARAMETER session_replication_role FROM owner");
    }
}
