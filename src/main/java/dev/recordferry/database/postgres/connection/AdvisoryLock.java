package dev.recordferry.database.postgres.connection;

import dev.recordferry.database.jdbc.LockHolder;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Digest;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;

/**
 * A named lock that lasts as long as its session.
 *
 * <p>The first release locked a 32-bit key that different names can share. That key is taken too, in shared mode, which
 * excludes a process of that release and no other.
 *
 * @param contender who else might hold it, for the message
 */
public record AdvisoryLock(String name, int legacyKey, String contender) {
    /** The first half of RecordFerry's two-part keys: "Frry" in ASCII. */
    public static final int LOCK_CLASS = 0x46727279;

    /** The columns that {@link LockHolder#read} takes, of {@code pg_stat_activity}. */
    public static final String HOLDER = "pid, usename, host(client_addr), extract(epoch FROM backend_start)::bigint";

    public static AdvisoryLock ofImporter(String importer) {
        return new AdvisoryLock("import " + importer, importer.hashCode() | 1, LockHolder.sameImporter(importer));
    }

    /** The reader is as for {@link dev.recordferry.database.Database#changeLog}. */
    public static AdvisoryLock ofLog(String reader) {
        String prefix = StringUtils.substringBefore(reader, "\n");
        return new AdvisoryLock("log " + prefix, prefix.hashCode() << 2 | 2, "another exporter of this stream");
    }

    /** Waits for it without limit, and reports who holds it. */
    public void take(Sql sql, String database, Report report) {
        long key = UUID.fromString(Digest.of(name)).getLeastSignificantBits();
        take(sql, "advisory_lock(" + key + ")", key, 1, database, report);
        long twoPartKey = (long) LOCK_CLASS << 32 | Integer.toUnsignedLong(legacyKey);
        take(sql, "advisory_lock_shared(" + LOCK_CLASS + ", " + legacyKey + ")", twoPartKey, 2, database, report);
    }

    /** {@code parts} is how many numbers the call gives for the key: {@code objsubid} in {@code pg_locks}. */
    private void take(Sql sql, String call, long key, int parts, String database, Report report) {
        if (sql.number("SELECT pg_try_" + call + "::int") == 0) {
            String query = """
                    SELECT %s FROM pg_locks JOIN pg_stat_activity USING (pid)
                    WHERE locktype = 'advisory' AND granted AND database = datid AND datname = current_database()
                      AND classid::bigint = ? AND objid::bigint = ? AND objsubid = ?""".formatted(HOLDER);
            List<LockHolder> holders = sql.list(query, LockHolder::read, key >>> 32, key & 0xFFFFFFFFL, parts);
            report.waiting(LockHolder.waitingFor(contender, database, holders));
            sql.run("SELECT pg_" + call);
            report.resumed();
        }
    }
}
