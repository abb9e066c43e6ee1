package dev.recordferry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** Whatever points into the manual finds its page and heading. {@code SettingsDocsTest} checks the list of keys. */
class DocsTest {
    private static final Path README = Path.of("README.md");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern CODE_SPAN = Pattern.compile("`([^`]+)`");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.+)$");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)[^)]*\\)");
    private static final Pattern DOCS_PATH = Pattern.compile("(?<![\\w/])(docs/[\\w/-]+(?:\\.\\w+)?(?:#[\\w-]+)?)");

    private record Link(Path from, Path file, String anchor) {
        static Link of(Path from, Path file, String target) {
            return new Link(from, file.normalize(), StringUtils.substringAfter(target, '#'));
        }
    }

    @Test
    void everyRelativeLinkResolves() throws IOException {
        List<Link> links = new ArrayList<>();
        for (Path page : files(".md", "README.md", "CHANGELOG.md", "docs")) {
            links.addAll(links(page));
        }

        assertThat(links).isNotEmpty().filteredOn(link -> !resolves(link)).isEmpty();
    }

    @Test
    void everyPageThatTheProductNamesExists() throws IOException {
        List<Link> links = new ArrayList<>();
        for (Path file : files("", "src/main", "routes", "application.properties")) {
            for (String target : groups(DOCS_PATH, read(file))) {
                links.add(Link.of(file, Path.of(StringUtils.substringBefore(target, '#')), target));
            }
        }

        assertThat(links).isNotEmpty().filteredOn(link -> !resolves(link)).isEmpty();
    }

    @Test
    void theReadmeLinksToEveryPage() throws IOException {
        assertThat(links(README)).extracting(Link::file).containsAll(files(".md", "docs"));
    }

    @Test
    void thePageOnCompatibilityNamesEveryReleasedClass() throws IOException {
        List<String> released = Files.readAllLines(Path.of("src/test/resources/released/java-api.txt")).stream()
                .map(line -> StringUtils.substringBefore(line, ' ').replace('$', '.'))
                .distinct()
                .toList();

        List<String> documented = new ArrayList<>();
        for (String row : Files.readAllLines(Path.of("docs/compatibility.md"))) {
            if (row.startsWith("| `dev.recordferry.")) {
                String[] cells = row.split("\\|", -1);
                String inPackage = StringUtils.substringBetween(cells[1], "`dev.recordferry.", "`");
                groups(CODE_SPAN, cells[2]).forEach(name -> documented.add(inPackage + "." + name));
            }
        }

        assertThat(documented).containsExactlyInAnyOrderElementsOf(released);
    }

    private static List<Link> links(Path page) {
        String text = CODE_SPAN.matcher(prose(page)).replaceAll("code");
        return groups(RELATIVE_LINK, text).stream()
                .map(target -> {
                    String path = StringUtils.substringBefore(target, '#');
                    return Link.of(page, path.isEmpty() ? page : page.resolveSibling(path), target);
                })
                .toList();
    }

    private static boolean resolves(Link link) {
        return Files.exists(link.file())
                && (link.anchor().isEmpty() || anchors(link.file()).contains(link.anchor()));
    }

    /** As GitHub makes them: in lower case, without punctuation, and numbered where a heading repeats. */
    private static Set<String> anchors(Path page) {
        Set<String> anchors = new HashSet<>();
        for (String heading : groups(HEADING, prose(page))) {
            String first = heading.strip()
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-');
            String anchor = first;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = first + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String prose(Path page) {
        return CODE_BLOCK.matcher(read(page)).replaceAll("");
    }

    private static String read(Path file) {
        return contentOf(file.toFile(), UTF_8);
    }

    private static List<Path> files(String ending, String... roots) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String root : roots) {
            try (Stream<Path> walk = Files.walk(Path.of(root))) {
                walk.filter(file -> Files.isRegularFile(file) && file.toString().endsWith(ending))
                        .forEach(files::add);
            }
        }
        return files;
    }

    private static List<String> groups(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }
}
