package dev.recordferry.app.monitor;

import static java.util.stream.Collectors.joining;

import dev.recordferry.model.Wording;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** Markup. Whatever is put into a template is escaped, unless it is markup itself. */
record Html(String markup) {
    static final Html NONE = new Html("");

    /** Attributes in the template must have double quotes. */
    @SuppressWarnings("AnnotateFormatMethod")
    static Html of(String template, Object... values) {
        return new Html(String.format(
                Locale.ROOT,
                template,
                Arrays.stream(values)
                        .map(value -> value instanceof Html html
                                ? html.markup()
                                : StringEscapeUtils.escapeHtml4(value.toString()))
                        .toArray()));
    }

    static Html time(Instant time) {
        return of("<time datetime=\"%s\">%s</time>", time.truncatedTo(ChronoUnit.SECONDS), Wording.time(time));
    }

    static Html join(Stream<Html> pieces) {
        return new Html(pieces.map(Html::markup).collect(joining("\n")));
    }
}
