package dev.recordferry.backfill;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** SQL that is being put together, with the values of its marks. */
final class Query {
    private final StringBuilder sql = new StringBuilder();
    private final List<Field> fields = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();

    Query add(String text) {
        sql.append(text);
        return this;
    }

    Query add(Query other) {
        fields.addAll(other.fields);
        values.addAll(other.values);
        return add(other.sql());
    }

    /** The condition that the key comes after a place. Each engine uses an index for only one of the two spellings. */
    static Query after(List<Field> key, Place place) {
        return compare(key, place, ">", ">");
    }

    static Query upTo(List<Field> key, Place place) {
        return compare(key, place, "<", "<=");
    }

    private static Query compare(List<Field> key, Place place, String strictly, String atLast) {
        Query query = new Query();
        int last = key.size() - 1;
        if (key.get(0).dialect() == Dialect.POSTGRES) {
            query.add(key.stream().map(Field::reference).collect(joining(", ", "(", ") " + atLast + " (")));
            for (int i = 0; i <= last; i++) {
                query.value(key.get(i), place.values().get(i)).add(i < last ? ", " : ")");
            }
            return query;
        }
        for (int i = 0; i < last; i++) {
            Field field = key.get(i);
            Object value = place.values().get(i);
            query.compare(field, strictly + "=", value)
                    .add(" AND (")
                    .compare(field, strictly, value)
                    .add(" OR ");
        }
        return query.compare(key.get(last), atLast, place.values().get(last)).add(")".repeat(last));
    }

    private Query compare(Field field, String operator, Object value) {
        return RepeatedHour.of(field, value)
                .map(time -> add(time.compare(field.reference(), operator)))
                .orElseGet(() -> add(field.reference() + " " + operator + " ").value(field, value));
    }

    private Query value(Field field, Object value) {
        fields.add(field);
        values.add(value);
        return add(field.mark());
    }

    String sql() {
        return sql.toString();
    }

    void bind(PreparedStatement statement) throws SQLException {
        for (int i = 0; i < fields.size(); i++) {
            fields.get(i).bind(statement, i + 1, values.get(i));
        }
    }

    /** The first row, if there is one. */
    <T> Optional<T> first(Session session, Sql on, Sql.RowMapper<T> mapper) {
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
