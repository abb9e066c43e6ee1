package dev.recordferry.config.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.text.ParseException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.CronExpression;

class CronTest {
    private static final List<String> WEEKDAYS = List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat");
    private static final List<String> MONTHS =
            List.of("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 25 4 * * ?        | 0 25 4 * * ?
            */5  * * * * *      | */5 * * * * ?
            0 0 4 ? * 6#3 *     | 0 0 4 ? * 6#3 *
            25 4 * * *          | 0 25 4 * * ?
            */20 4 * * 1        | 0 0,20,40 4 ? * MON
            0 4 * * fri-sun     | 0 0 4 ? * SUN,FRI,SAT
            0 4 1 * 7           | 0 0 4 1 * ?;0 0 4 ? * SUN
            0 4 30 2 1          | 0 0 4 ? 2 MON
            0 4 1-31 * 1        | 0 0 4 * * ?
            @hourly             | 0 0 * * * ?
            @Daily              | 0 0 0 * * ?
            @weekly             | 0 0 0 ? * SUN
            @monthly            | 0 0 0 1 * ?
            """)
    void givesQuartzExpressions(String text, String expected) {
        assertThat(String.join(";", Cron.parse(text, TimeParsers.UTC))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nightly             | five fields
            0 0 4 * * ? * x     | five fields
            60 4 * * *          | the minute takes
            */90 * * * *        | steps from 1 to 60
            0 22-2 * * *        | rising ranges
            0 4 * * 8           | from 0 to 7
            0 4 * foo *         | the month takes
            0 4 */2 * 1         | 1-31/2
            0 0 25 * * ?        | Quartz cannot read
            0 0 4 * * MON       | write ?
            0 4 30 2 *          | never fires
            0 0 4 * * ? 2020    | never fires
            """)
    void refusesWithARemedy(String text, String remedy) {
        assertThatThrownBy(() -> Cron.parse(text, TimeParsers.UTC))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(remedy);
    }

    /** A field's text, made together with the values that it stands for. */
    record Field(String text, Set<Integer> values) {}

    @Property(tries = 300)
    void firesWhenUnixWould(@ForAll("schedules") List<Field> fields) throws ParseException {
        String text = fields.stream().map(Field::text).collect(Collectors.joining(" "));
        LocalDateTime start = LocalDate.of(2024, 1, 1).atStartOfDay();
        List<Instant> expected = start.toLocalDate()
                .datesUntil(LocalDate.of(2064, 1, 1))
                .filter(day -> onDay(fields, day))
                .limit(40)
                .flatMap(day -> IntStream.range(0, 24 * 60)
                        .filter(minute -> fields.get(0).values().contains(minute % 60)
                                && fields.get(1).values().contains(minute / 60))
                        .mapToObj(
                                minute -> day.atStartOfDay().plusMinutes(minute).toInstant(ZoneOffset.UTC)))
                .limit(400)
                .toList();
        if (expected.isEmpty()) {
            assertThatThrownBy(() -> Cron.parse(text, TimeParsers.UTC)).hasMessageContaining("never fires");
            return;
        }

        TreeSet<Instant> fires = new TreeSet<>();
        for (String expression : Cron.parse(text, TimeParsers.UTC)) {
            CronExpression cron = new CronExpression(expression);
            cron.setTimeZone(TimeZone.getTimeZone(TimeParsers.UTC));
            Instant time = start.toInstant(ZoneOffset.UTC).minusSeconds(1);
            while (time.isBefore(expected.get(expected.size() - 1))) {
                time = cron.getNextValidTimeAfter(Date.from(time)).toInstant();
                fires.add(time);
            }
        }

        assertThat(fires.stream().limit(expected.size()).toList()).as(text).isEqualTo(expected);
    }

    private static boolean onDay(List<Field> fields, LocalDate day) {
        int weekday = day.getDayOfWeek().getValue();
        boolean byDay = fields.get(2).values().contains(day.getDayOfMonth());
        boolean byWeekday = fields.get(4).values().contains(weekday)
                || fields.get(4).values().contains(weekday % 7);
        boolean starred =
                fields.get(2).text().startsWith("*") || fields.get(4).text().startsWith("*");
        return fields.get(3).values().contains(day.getMonthValue())
                && (starred ? byDay && byWeekday : byDay || byWeekday);
    }

    @Provide
    Arbitrary<List<Field>> schedules() {
        return Combinators.combine(List.of(
                        field(0, 59, List.of()),
                        field(0, 23, List.of()),
                        field(1, 31, List.of()),
                        field(1, 12, MONTHS),
                        field(0, 7, WEEKDAYS)))
                .as(fields -> fields)
                .filter(fields -> !disputed(fields.get(2), fields.get(4)) && !disputed(fields.get(4), fields.get(2)));
    }

    private static boolean disputed(Field one, Field other) {
        return one.text().startsWith("*/") && !other.text().equals("*");
    }

    private static Arbitrary<Field> field(int first, int last, List<String> names) {
        Arbitrary<Integer> values = Arbitraries.integers().between(first, last);
        Arbitrary<Integer> steps = Arbitraries.integers().between(1, 7);
        Arbitrary<Field> term = Combinators.combine(
                        values, values, steps, Arbitraries.of(true, false), Arbitraries.of(true, false))
                .as((one, other, step, single, named) -> {
                    List<String> words = named ? names : List.of();
                    int from = Math.min(one, other);
                    int to = Math.max(one, other);
                    return single
                            ? span(word(one, first, words), one, one, 1)
                            : span(word(from, first, words) + "-" + word(to, first, words), from, to, step);
                });
        Arbitrary<Field> list = term.list()
                .ofMinSize(1)
                .ofMaxSize(3)
                .map(terms -> new Field(
                        terms.stream().map(Field::text).collect(Collectors.joining(",")),
                        terms.stream().flatMap(each -> each.values().stream()).collect(Collectors.toSet())));
        return Arbitraries.oneOf(
                Arbitraries.just(span("*", first, last, 1)),
                steps.map(step -> span("*", first, last, step)),
                list,
                list);
    }

    private static String word(int value, int first, List<String> names) {
        return value - first < names.size() ? names.get(value - first) : Integer.toString(value);
    }

    private static Field span(String text, int from, int to, int step) {
        return new Field(
                step == 1 ? text : text + "/" + step,
                IntStream.iterate(from, value -> value <= to, value -> value + step)
                        .boxed()
                        .collect(Collectors.toSet()));
    }
}
