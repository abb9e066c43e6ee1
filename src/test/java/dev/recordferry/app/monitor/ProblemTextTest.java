package dev.recordferry.app.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProblemTextTest {
    private static String withRemedy(String remedy) {
        return ProblemText.of(List.of(Problem.of("It failed").remedy(remedy))).markup();
    }

    @Test
    void aStatementOfSeveralLinesIsOneBlock() {
        String statement = "CREATE TABLE t (a INT,\n  b TEXT,\n  c TEXT);";

        assertThat(withRemedy("Have it created:\n" + statement + "\nThen try again."))
                .containsSubsequence("Have it created:</p>", "<pre>" + statement + "</pre>", ">Then try again.</p>");
    }

    @Test
    void backticksMarkACommandButStayInSqlAndInNames() {
        assertThat(withRemedy("Run `import --resync`.")).contains("Run <code>import --resync</code>.");
        assertThat(withRemedy("Run GRANT SELECT ON `shop` TO ferry.")).contains("ON `shop` TO");
        assertThat(withRemedy("Drop a`b`c and `<i>`.")).contains("a`b`c and <code>&lt;i&gt;</code>.");
    }
}
