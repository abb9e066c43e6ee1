package dev.recordferry.property;

import static java.util.function.Predicate.not;

import dev.recordferry.database.jdbc.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs generated statements, makes the generator's choices, and keeps a record that a failure can be replayed from. */
final class Script {
    private static final List<String> NAMES = List.of(
            "plain",
            "order",
            "Mixed Case",
            "quo\"te",
            "it's",
            "naïve ☃",
            "a.b",
            "semi;colon",
            "50%",
            "why?",
            "back\\slash",
            "${body}",
            "{{name}}",
            "--",
            "$1");

    final Dialect dialect;
    private final Random random;
    private final Sql source;
    private final @Nullable Sql twin;
    private final List<String> lines = new ArrayList<>();
    private int names;
    private long rowsChanged;

    /** @param twin a target that gets each change of definition too */
    Script(Dialect dialect, long seed, Sql source, @Nullable Sql twin) {
        this.dialect = dialect;
        // Neighbouring seeds would begin with the same choices.
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.source = source;
        this.twin = twin;
    }

    /** Whether nobody but the importer changes the target's definitions. */
    boolean importerDefines() {
        return twin == null;
    }

    void define(String statement) {
        lines.add(statement + ";");
        source.run(statement);
        if (twin != null) {
            twin.run(statement);
        }
    }

    /** Changes the source alone. Returns false, changing nothing, if its constraints refuse or it is then unsound. */
    boolean attempt(String statement, BooleanSupplier sound) {
        try {
            source.run("BEGIN");
            long rows = source.run(statement);
            if (sound.getAsBoolean()) {
                source.run("COMMIT");
                rowsChanged += rows;
                lines.add(statement + ";");
                return true;
            }
        } catch (Sql.Failed refusal) {
            if (!dialect.refusedByData(refusal)) {
                throw new IllegalStateException(statement, refusal);
            }
        }
        source.run("ROLLBACK");
        return false;
    }

    List<String> query(String query) {
        return source.texts(query);
    }

    void note(String remark) {
        lines.add("-- " + remark);
    }

    long rowsChanged() {
        return rowsChanged;
    }

    /** Quoted, awkward, and not used before. */
    String newName() {
        return dialect.quote(pick(NAMES) + ++names);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> Optional<T> pickAny(Stream<T> choices) {
        return Optional.of(choices.toList()).filter(not(List::isEmpty)).map(this::pick);
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }

    int below(int limit) {
        return random.nextInt(limit);
    }

    boolean oneIn(int times) {
        return below(times) == 0;
    }

    @Override
    public String toString() {
        return String.join("\n", lines);
    }
}
