package dev.recordferry.database.h2;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.Engine;
import dev.recordferry.database.backfill.BackfillDialect;
import dev.recordferry.database.h2.backfill.H2Backfill;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.h2.connection.H2Session;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.watchdog.Watchdog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;

/** H2, in a file, on a server or in memory. */
public final class H2Engine implements Engine {
    private static final Set<Trait> TRAITS =
            EnumSet.of(Trait.FILE_URLS, Trait.UTF16_TEXT_LENGTH, Trait.STORED_ZONE_OFFSETS, Trait.QUALIFIED_INTERVALS);

    @Override
    public String id() {
        return Connections.ENGINE;
    }

    @Override
    public List<String> productNames() {
        return List.of("H2");
    }

    @Override
    public List<String> urlSchemes() {
        return List.of("jdbc:h2:");
    }

    @Override
    public String exampleAddress() {
        return "./shop";
    }

    @Override
    public Set<Trait> traits() {
        return TRAITS;
    }

    @Override
    public Database open(DatabaseSettings settings) {
        return new H2Database(settings);
    }

    @Override
    public BackfillDialect backfillDialect(Sql writer, Sql reader) {
        return new H2Backfill(writer, reader);
    }

    @Override
    public Connection watch(Watchdog watchdog, Connection connection, DataSource source) throws SQLException {
        return H2Session.watch(watchdog, connection, source::getConnection);
    }
}
