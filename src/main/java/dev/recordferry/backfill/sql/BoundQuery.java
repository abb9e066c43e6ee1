package dev.recordferry.backfill.sql;

import static java.util.stream.Collectors.joining;

import dev.recordferry.backfill.cursor.KeysetPosition;
import dev.recordferry.database.jdbc.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** SQL that is being put together, with the values of its marks. */
public final class BoundQuery {
    private final StringBuilder sql = new StringBuilder();
    private final List<SelectedColumn> fields = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();

    public BoundQuery add(String text) {
        sql.append(text);
        return this;
    }

    public BoundQuery add(BoundQuery other) {
        fields.addAll(other.fields);
        values.addAll(other.values);
        return add(other.sql());
    }

    /** The condition that the key comes after a place. Each engine uses an index for only one of the two spellings. */
    public static BoundQuery after(List<SelectedColumn> key, KeysetPosition place) {
        return compare(key, place, ">", ">");
    }

    public static BoundQuery upTo(List<SelectedColumn> key, KeysetPosition place) {
        return compare(key, place, "<", "<=");
    }

    private static BoundQuery compare(List<SelectedColumn> key, KeysetPosition place, String strictly, String atLast) {
        BoundQuery query = new BoundQuery();
        int last = key.size() - 1;
        if (key.get(0).dialect() == Dialect.POSTGRES) {
            query.add(key.stream().map(SelectedColumn::reference).collect(joining(", ", "(", ") " + atLast + " (")));
            for (int i = 0; i <= last; i++) {
                query.value(key.get(i), place.values().get(i)).add(i < last ? ", " : ")");
            }
            return query;
        }
        for (int i = 0; i < last; i++) {
            SelectedColumn field = key.get(i);
            Object value = place.values().get(i);
            query.compare(field, strictly + "=", value)
                    .add(" AND (")
                    .compare(field, strictly, value)
                    .add(" OR ");
        }
        return query.compare(key.get(last), atLast, place.values().get(last)).add(")".repeat(last));
    }

    private BoundQuery compare(SelectedColumn field, String operator, Object value) {
        return RepeatedHour.of(field, value)
                .map(time -> add(time.compare(field.reference(), operator)))
                .orElseGet(() -> add(field.reference() + " " + operator + " ").value(field, value));
    }

    private BoundQuery value(SelectedColumn field, Object value) {
        fields.add(field);
        values.add(value);
        return add(field.mark());
    }

    public String sql() {
        return sql.toString();
    }

    public void bind(PreparedStatement statement) throws SQLException {
        for (int i = 0; i < fields.size(); i++) {
            fields.get(i).bind(statement, i + 1, values.get(i));
        }
    }

    /** The first row, if there is one. */
    public <T> Optional<T> first(BackfillConnections session, Sql on, Sql.RowMapper<T> mapper) {
        return on.with(open -> {
            try (PreparedStatement statement = open.prepareStatement(sql())) {
                session.reading(statement);
                bind(statement);
                try (ResultSet rows = statement.executeQuery()) {
                    return rows.next() ? Optional.of(mapper.map(rows)) : Optional.empty();
                }
            }
        });
    }
}
