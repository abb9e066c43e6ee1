package dev.recordferry.database.mysql.read;

import dev.recordferry.config.subset.Edge;
import dev.recordferry.database.KeyLookup;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.DataTypes;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.read.KeyQueries;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows references under a snapshot, on its one connection. */
record MySqlKeyLookup(MySqlSnapshot snapshot) implements KeyLookup {
    @Override
    public boolean isIndexed(TableName table, List<Column> columns, @Nullable String condition) {
        return KeyQueries.haveLiterals(columns)
                && KeyQueries.indexed(snapshot.definition(table).table().constraints(), columns, condition);
    }

    @Override
    public LineReader find(
            Table table, List<Column> by, List<byte[]> values, @Nullable String where, List<String> conditions) {
        return KeyQueries.find(
                snapshot, table, by, KeyQueries.literals(by, values, ValueCodec::literal), where, conditions);
    }

    @Override
    public LineReader join(Edge edge) {
        Catalog catalog = snapshot.catalog();
        List<Column> children = KeyQueries.columns(catalog, edge.child(), edge.columns());
        List<Column> parents = KeyQueries.columns(catalog, edge.parent(), edge.referenced());
        String query = "SELECT SQL_NO_CACHE %s, %s FROM %s c JOIN %s p ON %s"
                .formatted(
                        new ValueCodec(edge.child(), children).select("c."),
                        new ValueCodec(edge.parent(), parents).select("p."),
                        Sql.quote(edge.child().name()),
                        Sql.quote(edge.parent().name()),
                        KeyQueries.joinCondition(catalog, edge, MySqlKeyLookup::equal));
        // Without an index MariaDB compares every pair of rows, unless it is allowed a hash join. MySQL skips the
        // comment.
        String hashJoin =
                "/*M! SET STATEMENT join_cache_level = 4, join_buffer_size = 67108864, join_buffer_space_limit = 67108864 FOR */ ";
        return snapshot.read(
                edge.child(),
                isIndexed(edge.parent(), parents, null) ? query : hashJoin + query,
                Stream.concat(children.stream(), parents.stream()).toList());
    }

    private static String equal(Column child, String childValue, Column parent, String parentValue) {
        Optional<String> characterSet = DataTypes.characterSet(parent.type());
        if (characterSet.isPresent()
                && parent.collation() != null
                && !parent.collation().equals(child.collation())) {
            return "%s = CONVERT(%s USING %s) COLLATE %s"
                    .formatted(parentValue, childValue, characterSet.get(), Sql.quote(parent.collation()));
        }
        // By itself the server holds '7 dwarfs' equal to 7, but only that comparison can use the index.
        return parentValue + " = " + childValue
                + (KeyQueries.comparable(child, parent) ? "" : " AND CONCAT(" + parentValue + ") = " + childValue);
    }
}
