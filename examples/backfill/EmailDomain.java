package example;

import dev.recordferry.api.RowProcessor;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;

/** Fills customer.email_domain, unless the address has changed since it was selected. */
public class EmailDomain implements RowProcessor {
    @Override
    public void process(Connection connection, Map<String, Object> row) throws SQLException {
        String email = (String) row.get("email");
        try (PreparedStatement update =
                connection.prepareStatement("UPDATE customer SET email_domain = ? WHERE id = ? AND email = ?")) {
            update.setString(1, email.substring(email.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT));
            update.setObject(2, row.get("id"));
            update.setString(3, email);
            update.executeUpdate();
        }
    }
}
