package dev.recordferry.config.subset;

import static dev.recordferry.config.Sample.EXPORTER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.config.Sample;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.SubsetSettings.Descent;
import dev.recordferry.config.subset.SubsetCounts.Brought;
import dev.recordferry.config.subset.SubsetCounts.TableCount;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Partition;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableOutline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubsetGraphTest {
    private static final List<Table> SHOP = List.of(
            table("address", "id"),
            table("note", "id address", key("address", "address", "id")),
            table("customer", "id address inviter", key("address", "address", "id"), key("inviter", "customer", "id")),
            table("sale", "id customer", key("customer", "customer", "id")),
            table("line", "id sale", key("sale", "sale", "id")),
            table("remark", "id type about"),
            table("app.log", "at who"),
            table("excluded", "id"));

    @TempDir
    Path folder;

    private static TableName name(String text) {
        String[] parts = text.split("\\.", 2);
        return parts.length == 1 ? new TableName("public", text) : new TableName(parts[0], parts[1]);
    }

    private static List<String> words(String text) {
        return List.of(text.split(" ", -1));
    }

    /** Its key is the column id, if it has one. */
    private static Table table(String name, String columns, Constraint... keys) {
        List<Column> all = words(columns).stream()
                .map(column -> Column.of(column, DataType.of("integer", DataType.Kind.INTEGER)))
                .toList();
        return Table.of(name(name), all, List.of(keys)).withKey(columns.startsWith("id") ? List.of("id") : List.of());
    }

    private static Table with(Table table, List<TableName> parents, Partition... partitions) {
        return new Table(
                table.name(), table.columns(), table.key(), table.constraints(), parents, null, List.of(partitions));
    }

    private static Partition partition(String name, Constraint... keys) {
        return new Partition(name(name), name("event"), "", null, List.of(keys));
    }

    private static Constraint key(String columns, String parent, String referenced) {
        return new Constraint(
                columns, Constraint.Kind.FOREIGN_KEY, words(columns), true, "", name(parent), words(referenced));
    }

    /** The lines are separated by {@code &}, and lack their {@code tables.}. */
    private SubsetGraph graph(List<Table> tables, String lines) {
        String[] settings = Stream.of(lines.split(" & ", -1))
                .map(line -> EXPORTER + (line.startsWith("subsetMax") ? "" : "tables.") + line)
                .toArray(String[]::new);
        Catalog all = new Catalog("postgres", tables, List.of(), List.of());
        return SubsetGraph.of(
                new Sample(folder).exporter(settings).subset(),
                all.listings(),
                all.filterTables(name -> !name.name().equals("excluded")),
                Set.of(),
                name -> all.table(name)
                        .map(table -> new TableOutline(
                                table.columnNames(),
                                table.foreignKeys().stream()
                                        .map(Constraint::references)
                                        .toList())));
    }

    private static String subsetted(SubsetGraph graph) {
        return graph.roles().keySet().stream()
                .filter(graph::subsetted)
                .map(table ->
                        table + Map.of(Role.ROOT, "!", Role.NEEDED_ONLY, "?").getOrDefault(graph.role(table), ""))
                .collect(joining(" "));
    }

    private static String descents(SubsetGraph graph) {
        return graph.edges().stream()
                .filter(edge -> edge.descent() != Descent.NEVER)
                .map(edge -> edge.parent() + (edge.descent() == Descent.ALWAYS ? ">>" : ">") + edge.child())
                .collect(joining(" "));
    }

    /** A root is marked with ! and a table of needed rows with ?; a descent from needed rows too is >>. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            customer.subset=5%                                      | customer! line sale          | customer>sale sale>line
            CUSTOMER.Subset=id = 1                                  | customer! line sale          | customer>sale sale>line
            public.customer.subset=5% & sale.subset=id > 9          | customer! line sale!         | sale>line
            customer.subset=5% & address.subset=needed              | address? customer! line sale | customer>sale sale>line
            customer.subset=5% & sale.subset=needed                 | customer! line sale?         | ''
            customer.subset=5% & sale.subset=all                    | customer! line               | ''
            customer.subset=5% & sale.follow.Customer=never         | customer! line sale          | sale>line
            customer.subset=5% & *.follow.customer=always           | customer! line sale          | customer>>sale sale>line
            address.subset=needed & note.follow.address=always      | address? note                | address>>note
            address.subset=1% & sale.subset=all & line.subset=all   | address! customer note       | address>note address>customer customer>customer
            sale.subset=1% & remark.references.sale=about WHERE type = 1 | line remark sale!       | sale>line sale>remark
            sale.subset=1% & app.log.references.public.sale=WHO     | app.log line sale!           | sale>line sale>app.log
            sale.subset=1% & *.references.sale=who                  | app.log line sale!           | sale>line sale>app.log
            remark.references.sale=about & remark.references.excluded=about | ''                   | ''
            """)
    void settingsGiveRolesAndDescents(String lines, String roles, String descents) {
        SubsetGraph graph = graph(SHOP, lines);

        assertThat(subsetted(graph)).isEqualTo(roles);
        assertThat(descents(graph)).isEqualTo(descents);
        assertThat(graph.active()).isEqualTo(!roles.isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            custmer.subset=5%                 | no such table. The nearest name is customer.
            excluded.subset=5%                | is not exported, so the tables below it would be copied whole
            sale.follow.client=never          | sale has only id, customer
            remark.follow.about=never         | is in no foreign key. If it refers to a table, declare that
            *.follow.about=never              | in no foreign key of a table that matches *
            remark.references.sales=about     | no such table. The nearest name is sale.
            remark.references.sale=abut       | remark has only id, type, about
            remark.references.sale=type,about | names 2 columns, but the key of sale has 1: id
            remark.references.app.log=about   | app.log, which has no key
            """)
    void aMistakeIsNamedByItsKey(String line, String reason) {
        assertThatThrownBy(() -> graph(SHOP, line))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll(EXPORTER + "tables." + line.split("=", 2)[0], reason);
    }

    @Test
    void aColumnThatIsAKeyByItselfDoesNotMeanItsCompositeKeys() {
        List<Table> tables = List.of(
                table("tenant", "id"),
                table("sale", "id tenant code", key("tenant", "tenant", "id")),
                table("line", "tenant code", key("tenant", "tenant", "id"), key("tenant code", "sale", "tenant code")));

        assertThat(descents(graph(tables, "tenant.subset=1% & line.follow.tenant=never")))
                .isEqualTo("tenant>sale sale>line");
        assertThat(descents(graph(tables, "tenant.subset=1% & line.follow.code=never")))
                .isEqualTo("tenant>sale tenant>line");
    }

    @Test
    void aPartitionsKeyCountsForItsTableUnlessPartitionsDisagree() {
        Constraint who = key("who", "customer", "id");
        Table event = with(
                table("event", "who what"),
                List.of(),
                partition("one", who, key("what", "customer", "id")),
                partition("two", who, key("what", "sale", "id")),
                partition("three"));
        List<Table> tables = List.of(table("customer", "id"), table("sale", "id"), event);

        assertThat(graph(tables, "customer.subset=1%").edges())
                .map(edge -> edge + " " + edge.partitions())
                .containsExactly(
                        "event.who -> customer []", "event.what -> customer [one]", "event.what -> sale [two]");
        assertThatThrownBy(() -> graph(tables, "two.subset=1%")).hasMessageContaining("Name its table, event");
    }

    @Test
    void aTableInheritsRulesAndReferences() {
        List<Table> tables = List.of(
                table("customer", "id"),
                with(table("vip", "id"), List.of(name("customer"))),
                table("sale", "id customer", key("customer", "customer", "id")),
                with(table("old_sale", "id customer"), List.of(name("sale"))),
                table("remark", "id about"));

        SubsetGraph graph = graph(tables, "customer.subset=1% & remark.references.customer=about");

        assertThat(subsetted(graph)).isEqualTo("customer! old_sale remark sale vip!");
        assertThat(descents(graph)).isEqualTo("customer>sale customer>old_sale customer>remark vip>remark");
    }

    @Test
    void aDescentIntoARootIsSaidToHaveNoEffect() {
        SubsetGraph graph = graph(SHOP, "customer.subset=5% & customer.follow.inviter=always");

        assertThat(descents(graph)).isEqualTo("customer>sale sale>line");
        assertThat(graph.notes()).singleElement().asString().contains("follow.inviter has no effect");
    }

    @Test
    void aTableBehindAnExcludedOneIsBelowTheRootsThatItLeadsTo() {
        List<Table> tables = List.of(
                table("customer", "id"),
                table("excluded", "id customer", key("customer", "customer", "id")),
                table("line", "id sale", key("sale", "excluded", "id")));

        assertThat(subsetted(graph(tables, "customer.subset=1%"))).isEqualTo("customer! line");
        assertThat(subsetted(graph(tables, "customer.subset=1% & line.subset=all")))
                .isEqualTo("customer!");

        String remarks = "sale.subset=1% & remark.references.excluded=about & ";
        assertThat(subsetted(graph(SHOP, remarks + "*.references.sale=who"))).isEqualTo("app.log line sale!");
        assertThat(subsetted(graph(SHOP, remarks + "excl*.references.sale=id"))).isEqualTo("line remark sale!");
    }

    @Test
    void theLimitBlamesWhatBroughtTheMostRows() {
        SubsetGraph graph = graph(SHOP, "customer.subset=5% & address.subset=needed & subsetMaxRows=10");
        Brought sales = new Brought(graph.from(name("sale")).get(0), false, 6);
        Brought addresses = new Brought(graph.from(name("note")).get(0), true, 7);

        counts(4, sales).requireWithinLimit(graph);
        assertThatThrownBy(() -> counts(5, sales).requireWithinLimit(graph))
                .hasMessageContainingAll("sale.customer -> customer", "6 rows", "tables.sale.follow.customer=never");
        assertThatThrownBy(() -> counts(5, addresses).requireWithinLimit(graph))
                .hasMessageContainingAll("note.address -> address", "tables.note.subset=needed");
        assertThatThrownBy(() -> counts(9, sales).requireWithinLimit(graph))
                .hasMessageContaining("tables.customer.subset itself chose 9 rows");
    }

    private static SubsetCounts counts(long customers, Brought brought) {
        return new SubsetCounts(Map.of(
                name("customer"),
                new TableCount(customers, List.of()),
                brought.table(),
                new TableCount(brought.rows(), List.of(brought))));
    }
}
