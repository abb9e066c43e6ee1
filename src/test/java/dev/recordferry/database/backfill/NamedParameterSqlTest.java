package dev.recordferry.database.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.h2.backfill.H2Backfill;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.backfill.MySqlBackfill;
import dev.recordferry.database.postgres.backfill.PostgresBackfill;
import dev.recordferry.database.postgres.backfill.PostgresColumn;
import java.sql.Types;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedParameterSqlTest {
    private static NamedParameterSql.Bound bind(String sql, Set<SqlSyntax> syntax) {
        List<NamedParameterSql> statements = NamedParameterSql.split("execute", sql, syntax);
        assertThat(statements).hasSize(1);
        return statements
                .get(0)
                .bind(List.of(
                        new PostgresColumn("id", Types.INTEGER, "int4"),
                        new PostgresColumn("a b", Types.INTEGER, "int4")));
    }

    @Provide
    Arbitrary<Set<SqlSyntax>> engines() {
        return Arbitraries.of(List.of(PostgresBackfill.SYNTAX, MySqlBackfill.SYNTAX, H2Backfill.SYNTAX));
    }

    @Property(tries = 300)
    void nothingInAStringIsAParameter(
            @ForAll
                    @Chars({':', 'i', 'd', '\'', '"', '\\', '?', ';', '-', '/', '*', '$', '#', '[', '\n'})
                    @StringLength(max = 12)
                    String text,
            @ForAll("engines") Set<SqlSyntax> syntax) {
        String literal = Sql.literal(syntax.contains(SqlSyntax.BACKSLASH_ESCAPES) ? text.replace("\\", "\\\\") : text);

        NamedParameterSql.Bound bound = bind("f(" + literal + ", :id, " + literal + ")", syntax);

        assertThat(bound.parameters()).hasSize(1);
        assertThat(bound.sql())
                .isEqualTo("f(" + literal + ", " + bound.parameters().get(0).placeholder() + ", " + literal + ")");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            a[1:id], a[lo:id], a[:hi], a[:id] -> a[1:id], a[lo:id], a[:hi], a[@]
            ARRAY[:id,:ID]::id[] -> ARRAY[@,@]::id[]
            a ? b ?| c ?& d ?? e -> a ?? b ??| c ??& d ?? e
            f(x := :"A b") -> f(x := @)
            /* /* :id */ :id */ :id -> /* /* :id */ :id */ @
            a$b$ + :id + $b$ $$ :id; $b$ -> a$b$ + @ + $b$ $$ :id; $b$
            E'\\' :id' || '\\' || :id -> E'\\' :id' || '\\' || @
            """)
    void tellsParametersFromPostgresSyntax(String written, String sent) {
        assertThat(bind(written, PostgresBackfill.SYNTAX).sql()).isEqualTo(sent.replace("@", "(?::\"int4\")"));
    }
}
