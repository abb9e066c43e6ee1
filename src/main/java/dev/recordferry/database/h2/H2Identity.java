package dev.recordferry.database.h2;

import dev.recordferry.database.Addresses;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Origin;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** H2 stores no number that is particular to a database, so its file's path on its own host must do. */
final class H2Identity {
    private static final Pattern SERVER = Pattern.compile("(?i)jdbc:h2:(?:tcp|ssl):(?://)?(\\[[^]]*]|[^:/,]+)");

    private H2Identity() {}

    static String of(Sql sql) {
        return "h2:"
                + sql.texts("SELECT COALESCE(DATABASE_PATH(), CONCAT('mem:', DATABASE()))")
                        .get(0);
    }

    static Origin origin(Sql sql) {
        String url = sql.with(connection -> connection.getMetaData().getURL());
        Matcher server = SERVER.matcher(url);
        return new Origin.Builder(of(sql))
                .server(List.of(Addresses.absolute(server.lookingAt() ? server.group(1) : "localhost")))
                .build();
    }
}
