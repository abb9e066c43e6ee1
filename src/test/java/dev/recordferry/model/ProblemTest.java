package dev.recordferry.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ProblemTest {
    private static final Problem UNREADABLE =
            Problem.of("Cannot read the rows").details("bad value ann").remedy("Check the condition.");

    @Test
    void thePartsReadAsSentences() {
        Problem problem = UNREADABLE.where("of the table users");

        assertThat(problem.message())
                .isEqualTo("Cannot read the rows of the table users: bad value ann. Check the condition.");
        assertThat(problem.summary())
                .isEqualTo("Cannot read the rows of the table users. Check the condition. The log says more.");
    }

    @Test
    void aListKeepsItsLinesToItself() {
        assertThat(Problem.of("Two rows differ")
                        .details("\n  id=1\n  id=2")
                        .remedy("Import again.")
                        .message())
                .isEqualTo("Two rows differ:\n  id=1\n  id=2\nImport again.");
    }

    @Test
    void aListWithTwoWordingsShowsOneOfThemInEachPlace() {
        Problem rows = Problem.of("Rows differ").list(List.of("  item: 1 row"), List.of("  item: id=7"));
        assertThat(rows.message()).isEqualTo("Rows differ:\n  item: id=7");
        assertThat(rows.summary()).isEqualTo("Rows differ:\n  item: 1 row\nThe log says more.");
        assertThat(Problem.decode(rows.encode())).isEqualTo(rows);

        Problem both = Problem.all(
                "Two things", List.of(rows, Problem.of("Cannot write").because("the disk is full")));
        assertThat(both.summary())
                .isEqualTo(
                        "Two things:\nRows differ:\n  item: 1 row\nCannot write: the disk is full. The log says more.");
        assertThat(both.message())
                .isEqualTo("Two things:\nRows differ:\n  item: id=7\nCannot write: the disk is full.");
    }

    @Property(tries = 200)
    void aStoredProblemComesBackWhateverItsDetailsHold(@ForAll String noise) {
        Problem problem = UNREADABLE.details(noise + "\nWhere: x\nRemedy: y\nDetails: " + noise);

        assertThat(Problem.decode(problem.encode())).isEqualTo(problem);
        assertThat(Problem.decode("Failed. " + noise)).isEqualTo(Problem.unclassified("Failed. " + noise));
    }

    @Test
    void theInnermostObjectIsNamed() {
        assertThatThrownBy(() -> FerryException.concerning(
                        "of the database shop",
                        () -> FerryException.concerning("of the table users", () -> {
                            throw new FerryException(UNREADABLE);
                        })))
                .hasMessageStartingWith("Cannot read the rows of the table users: ");
    }

    @Property(tries = 200)
    void noSummaryQuotesDetailsOrAnotherProgramsMessage(@ForAll String noise) {
        String data = noise + "MARKER" + noise;

        assertThat(UNREADABLE.details(data).summary()).doesNotContain("MARKER");
        assertThat(new FerryException(data).problem().summary()).doesNotContain("MARKER");
        assertThat(FerryException.explain(new IllegalStateException(data))
                        .problem()
                        .summary())
                .contains("IllegalStateException")
                .doesNotContain("MARKER");
    }
}
