import dev.recordferry.history.History;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Map;

/** Run with: java -cp recordferry.jar MoveCustomer.java JDBC_URL USER PASSWORD */
public class MoveCustomer {
    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(arguments[0], arguments[1], arguments[2])) {
            History.as("alice").update(connection, "customer", 1, Map.of("city", "Paris"));
            History.as("bob").replace(connection, "customer", 1, Map.of("name", "Ada L."));
        }
    }
}
