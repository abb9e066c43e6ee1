package dev.recordferry.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.ForeignKey.Action;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each letter is a table. {@code b>a} is a foreign key from b to a, and {@code b=a} one with ON DELETE CASCADE. */
class ForeignKeyGraphTest {
    @ParameterizedTest
    @CsvSource({
        "a>b b>c,         abc,  cba",
        "a>b a>c b>d c>d, abcd, dbca",
        "a>a,             ba,   ba",
        "a>b b>a,         ab,   ba",
        "a>x x>b,         ab,   ab"
    })
    void parentsComeFirst(String keys, String tables, String expected) {
        assertThat(letters(graph(keys).parentsFirst(tables(tables)))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "b=a c=b d>c,     a,  abcd, abc",
        "b>a c=b,         a,  abc,  a",
        "b=a c=b,         b,  bc,   bc",
        "a=b b=a c>a a=a, b,  abc,  ab",
        "b=a d=c,         xc, cdx,  cdx"
    })
    void aChangeReachesChildrenButCascadesOnlyThroughActions(
            String keys, String start, String descendants, String cascades) {
        assertThat(letters(graph(keys).withDescendants(tables(start)))).isEqualTo(descendants);
        assertThat(letters(graph(keys).withCascades(tables(start)))).isEqualTo(cascades);
    }

    @ParameterizedTest
    @CsvSource({"a>b c>d, abcde, ab cd e", "a>x c>x, abc, ac b", "x>a x>c, abc, ac b", "a>b b>a a>a, ab, ab"})
    void tablesAreGroupedByAnyChainOfKeys(String keys, String tables, String expected) {
        assertThat(graph(keys).connectedGroups(tables(tables)))
                .map(ForeignKeyGraphTest::letters)
                .containsExactly(expected.split(" "));
    }

    @Test
    void keysAreFoundFromBothEndsInTheirOrder() {
        ForeignKeyGraph graph = graph("c>a b>a b=d");

        assertThat(graph.to(table('a'))).map(ForeignKey::child).isEqualTo(tables("cb"));
        assertThat(graph.from(table('b'))).map(ForeignKey::parent).isEqualTo(tables("ad"));
        assertThat(graph.from(table('a'))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            p(id)                                                  | NO_ACTION   | NO_ACTION
            p(id) ON UPDATE CASCADE ON DELETE SET NULL (a)         | SET_NULL    | CASCADE
            "p" ("id") ON DELETE SET DEFAULT ON UPDATE NO ACTION   | SET_DEFAULT | NO_ACTION
            p(id) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED | RESTRICT    | NO_ACTION
            "x ON DELETE CASCADE"(id) ON UPDATE SET NULL           | NO_ACTION   | SET_NULL
            `x" ON UPDATE CASCADE` (`i"d`) ON DELETE CASCADE       | CASCADE     | NO_ACTION
            """)
    void actionsAreReadFromTheDefinitionAndNeverFromAName(String references, Action onDelete, Action onUpdate) {
        String definition = "FOREIGN KEY (a) REFERENCES " + references;
        Constraint constraint = new Constraint(
                "fk", Constraint.Kind.FOREIGN_KEY, List.of("a"), true, definition, table('p'), List.of("id"));

        assertThat(ForeignKey.of(table('c'), constraint))
                .isEqualTo(
                        new ForeignKey(table('c'), List.of("a"), table('p'), List.of("id"), onDelete, onUpdate, false));
    }

    private static ForeignKeyGraph graph(String keys) {
        return new ForeignKeyGraph(
                Stream.of(keys.split(" ")).map(ForeignKeyGraphTest::key).toList());
    }

    private static ForeignKey key(String text) {
        Action onDelete = text.charAt(1) == '=' ? Action.CASCADE : Action.RESTRICT;
        return new ForeignKey(
                table(text.charAt(0)),
                List.of("a"),
                table(text.charAt(2)),
                List.of("id"),
                onDelete,
                Action.NO_ACTION,
                false);
    }

    private static TableName table(int letter) {
        return new TableName("", Character.toString(letter));
    }

    private static List<TableName> tables(String letters) {
        return letters.chars().mapToObj(ForeignKeyGraphTest::table).toList();
    }

    private static String letters(Collection<TableName> tables) {
        return tables.stream().map(TableName::name).collect(joining());
    }
}
