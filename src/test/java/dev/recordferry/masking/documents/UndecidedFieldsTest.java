package dev.recordferry.masking.documents;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.masking.UnmaskedColumn;
import dev.recordferry.masking.policy.LastRun;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.catalog.AppliedMask;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing of a document leaves without a decision, and the suggested lines make one for all of it. */
class UndecidedFieldsTest extends CollectionExport {
    private static final String OID = "{$oid: '65a1b2c3d4e5f60718293a4b'}";

    @Test
    void flagsAndIdsNeedNoLineWhileTheyKeepTheirType() {
        String document =
                "{_id: 1, on: true, owner: %s, refs: [%1$s], gone: null, ui: {dark: true, lang: 'de'}}".formatted(OID);

        assertThat(export(document, "users.ui/lang=keep")).isEqualTo(BsonDocument.parse(document));
        assertThat(masks.unmasked().get(USERS))
                .contains(
                        new UnmaskedColumn("ui/lang", true),
                        new UnmaskedColumn("ui/dark", false),
                        new UnmaskedColumn("owner", false));
        assertThatThrownBy(() -> export("{_id: 2, owner: 'ann'}", "users.ui/lang=keep"))
                .hasMessageContaining("users.owner=");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{_id: 'zqxj'}",
                "{_id: 1, likes: {zqxj: true}}",
                "{_id: 1, seen: {zqxj: {}}}",
                "{_id: 1, 'zqxj@corp.test': true}"
            })
    void aKeyThatMayBeDataNeedsALineAndIsNotPrinted(String document) {
        assertThatThrownBy(() -> export(document))
                .isInstanceOf(SettingsException.class)
                .hasMessageNotContaining("zqxj");

        assertThat(export(List.of(document), suggested(List.of(document))).toString())
                .doesNotContain("zqxj");
    }

    @Test
    void aMaskedIdThatLosesItsLineStopsTheExport() {
        String document = "{_id: 1, owner: %s}".formatted(OID);
        export(document, "users.owner=hash");

        assertThatThrownBy(() -> export(document)).hasMessageContaining("users.owner was masked with hash");
        assertThat(export(document, "users.owner=keep")).isEqualTo(BsonDocument.parse(document));
    }

    @Test
    void aStreamThatListsFieldsWithNoRuleNeedsLinesAndThenSendsNothingAgain() {
        String document = "{_id: 1, email: 'ann@corp.test', plan: 'gold'}";
        export(document, "users.email=email", "users.plan=keep");
        asOlderVersion("/email", "/_id", "/plan");

        assertThatThrownBy(() -> export(document, "users.email=email")).hasMessageContaining("users.plan=");
        export(document, "users.email=email", "users.plan=keep");

        assertThat(resent).isEmpty();
        assertThat(masks.outdatesRuns()).isFalse();
    }

    @Test
    void runsThatHoldTheKeysOfAMaskedObjectAreOutdatedOnce() {
        String document = "{_id: 1, votes: {ann: 'yes'}}";
        export(document, "users.votes=text");
        asOlderVersion("/votes", "/_id");

        export(document, "users.votes=text");
        assertThat(masks.outdatesRuns()).isTrue();
        assertThat(resent).containsExactly("document");

        export(document, "users.votes=text");
        assertThat(resent).isEmpty();
    }

    private void asOlderVersion(String masked, String... withNoRule) {
        List<AppliedMask> listed = Stream.concat(
                        last.masksOf(USERS).stream().filter(mask -> mask.path().equals(masked)),
                        Stream.of(withNoRule).map(path -> new AppliedMask("document", path, "no rule", "")))
                .toList();
        last = new LastRun(last.catalog(), Map.of(USERS, listed), true, true, List.of());
    }

    @ParameterizedTest
    @CsvSource({"users.emial=email, no document has that field", "usres.email=email, the source has no collection usres"
    })
    void aLineThatMatchesNothingIsANoticeUnlessAKeepMayCoverItsField(String line, String message) {
        String document = "{_id: 1, email: 'ann@corp.test', profile: {email: 'ann@corp.test'}}";

        export(document, line, "users.email=email", "users.profile=text");
        assertThat(masks.notices()).singleElement().asString().contains(message);

        for (String keep : List.of("users.*=keep", "users.profile=keep")) {
            assertThatThrownBy(() -> export(document, line, "users.email=email", keep))
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContaining(message);
        }
    }

    @Test
    void aWithheldFieldIsNamedInEachRunAndSentOnceItHasALine() {
        settings.put("newColumns", "withhold");
        export("{_id: 1, ui: {lang: 'de'}}", "users.ui/lang=keep");
        String document =
                "{_id: 1, plan: 'gold', ui: {lang: 'de', zqxj: 'x'}, seen: {zqxj: {at: 5}}, 'zqxj@corp.test': 1}";

        assertThat(export(document, "users.ui/lang=keep")).isEqualTo(BsonDocument.parse("{_id: 1, ui: {lang: 'de'}}"));
        assertThat(last.masks().toString()).doesNotContain("zqxj");
        export(List.of(), "users.ui/lang=keep");
        assertThat(masks.notices()).singleElement().asString().contains("users.plan", "users.seen", "users.ui/*");
        assertThat(resent).isEmpty();

        assertThat(export(document, "users.ui/lang=keep", "users.plan=hash")).containsKey("plan");
        assertThat(resent).containsExactly("document");
        assertThat(masks.outdatesRuns()).isFalse();
        assertThat(masks.notices().toString()).doesNotContain("plan");

        settings.clear();
        assertThatThrownBy(() -> export(document, "users.ui/lang=keep", "users.plan=hash"))
                .hasMessageContaining("users.seen=");
    }

    @Test
    void withheldUniqueFieldsStayDistinct() {
        settings.put("newColumns", "withhold");
        indexes = List.of(
                index("u", Constraint.Kind.UNIQUE_INDEX, "{key: {'login.name': 1}, unique: true}"),
                index("quoting", Constraint.Kind.INDEX, "{key: {a: 1}, partialFilterExpression: {note: 'zqxj'}}"));
        List<String> documents = List.of(
                "{_id: 'zqxj1', login: {name: 'zqxj1', note: 'zqxj'}}", "{_id: 'zqxj2', login: {name: 'zqxj2'}}");

        List<BsonDocument> sent = export(documents);

        assertThat(sent.toString()).doesNotContain("zqxj", "note");
        assertThat(sent.stream().map(each -> each.get("_id"))).doesNotHaveDuplicates();
        assertThat(sent.stream().map(each -> each.getDocument("login").getString("name")))
                .doesNotHaveDuplicates();
        assertThat(masks.of(USERS).omittedConstraints()).containsExactly("quoting");
        export(documents, "users._id=keep");
        assertThat(resent).contains("_id");
    }

    @Test
    void underARuleForAnObjectOnlyTheKeysThatLinesNameStay() {
        BsonDocument votes = export(
                        "{_id: 1, votes: {zqxj: 'yes', Zqxj: 'no', 'zqxj@corp.test': {at: 'noon'}, total: 3}}",
                        "users.votes=text",
                        "users.votes/total=keep")
                .getDocument("votes");

        assertThat(votes).hasSize(4).containsKey("total").doesNotContainKeys("zqxj", "Zqxj", "zqxj@corp.test");
    }

    @Test
    void aPathReachesIntoJsonInAString() {
        List<BsonDocument> sent = export(
                List.of(
                        "{_id: 1, data: '{\"phone\": \"+49 30 901820\", \"lang\": \"de\"}'}",
                        "{_id: 2, data: '{\"phone\": \"+49 30 901820'}"),
                "users.data=keep",
                "users.data/phone=phone");

        assertThat(sent.toString()).doesNotContain("901820");
        assertThat(BsonDocument.parse(sent.get(0).getString("data").getValue())
                        .getString("lang")
                        .getValue())
                .isEqualTo("de");
    }

    @Test
    void aMisspeltPathIntoKeptJsonInAStringIsRefused() {
        assertThatThrownBy(
                        () -> export("{_id: 1, data: '{\"phone\": 1}'}", "users.data=keep", "users.data/phnoe=phone"))
                .hasMessageContaining("no document has that field");
    }

    @Test
    void aPersonsNameIsNoFieldEvenBesideOneThatALineNames() {
        assertThatThrownBy(() -> export("{_id: 1, likes: {total: 1, johnsmith: true}}", "users.likes/total=keep"))
                .hasMessageContaining("users.likes=")
                .hasMessageNotContaining("john");
    }

    @Test
    void aGroupsLineHoldsAheadOfDeeperPlainOnesAndTwoGroupsMustAgree() {
        String document = "{_id: 1, contact: {email: 'ann@corp.test'}}";
        export(document, "users._id=hash", "users.contact/email=email");
        settings.put("tables.users.rows.eu", "{eu: true}");
        settings.put("tables.users.rows.staff", "{staff: true}");
        export(List.of(), "users._id=hash", "users.contact/email=email", "users.*@staff=keep", "users.contact@eu=null");
        List<String> conditions = masks.of(USERS).conditions();
        Function<Set<String>, String> in = met -> masks.of(USERS)
                .columnsFor(conditions.stream()
                        .map(each -> met.contains(each) ? "1" : "0")
                        .collect(joining()))
                .get("document")
                .masker()
                .mask()
                .apply(Documents.json(BsonDocument.parse(document)));

        assertThat(masks.outdatesRuns()).isTrue();
        assertThat(resent).containsExactly("document");
        assertThat(in.apply(Set.of())).contains("@example.");
        assertThat(in.apply(Set.of("{staff: true}"))).contains("ann@corp.test").doesNotContain("\"_id\": 1,");
        assertThat(in.apply(Set.of("{eu: true}"))).contains("\"contact\": null");
        assertThatThrownBy(() -> in.apply(Set.copyOf(conditions)))
                .isInstanceOfSatisfying(
                        UnsuitableRuleException.class,
                        conflict -> assertThat(conflict.reason()).contains("@staff", "@eu"));
    }

    @Test
    void suggestionsCoverRareFieldsAndKeepTheShapeOfDocuments() {
        indexes = List.of(index("u", Constraint.Kind.UNIQUE_INDEX, "{key: {login: 1}, unique: true}"));
        List<String> documents = new ArrayList<>(IntStream.range(0, 300)
                .mapToObj(i -> """
                        {_id: %d, login: 'marker%s', invitedBy: 'marker%s', email: 'marker%1$d@corp.test', status: '%s',
                         createdAt: {$date: '2024-05-06T07:08:09Z'}, home: {type: 'Point', coordinates: [13.404954, 52.520008]},
                         profile: {bio: 'about marker %1$d', dark: true}, votes: {marker%2$s: 'yes'}, items: [{sku: 'marker', qty: 2}]}""".formatted(i, letters(i), letters(i % 3), i % 2 == 0 ? "active" : "closed"))
                .toList());
        documents.add("{_id: 300, login: 'marker', rare: 'marker'}");

        String[] lines = suggested(documents);
        List<BsonDocument> sent = export(documents, lines);

        assertThat(String.join("\n", lines))
                .contains(
                        "email=email",
                        "status=keep",
                        "createdAt=keep",
                        "profile/bio=",
                        "items/qty=keep",
                        "users.votes=",
                        "home=coordinate")
                .doesNotContain("marker", "dark");
        assertThat(sent.toString()).doesNotContain("marker", "52.520008");
        assertThat(sent.get(4).get("invitedBy")).isEqualTo(sent.get(1).get("login"));
        assertThat(sent.get(0).getDocument("profile")).containsKeys("bio", "dark");
        assertThat(sent.get(0).getDocument("home").getString("type").getValue()).isEqualTo("Point");
    }

    @Test
    void noSuggestionNamesAPersonWhoIsAKeyInEveryDocument() {
        List<String> documents = IntStream.range(0, 9)
                .mapToObj(
                        "{_id: %d, readBy: {marker: 1, markerb: 2}, quota: {marker_at_corp_com: 1, total: 3}}"
                                ::formatted)
                .toList();

        assertThat(export(documents, suggested(documents)).toString()).doesNotContain("marker");
    }

    @Test
    void noSuggestionNamesNicknamesBesideOneThatEveryDocumentHas() {
        List<String> documents = IntStream.range(0, 9)
                .mapToObj(i -> "{_id: %d, seats: {markerzib: {rank: 1}, marker%s: {rank: 2}}}"
                        .formatted(i, List.of("moon", "fox", "owl").get(i % 3)))
                .toList();

        assertThat(export(documents, suggested(documents)).toString()).doesNotContain("marker");
    }

    /** Whatever shapes the documents have, the suggested lines let the export pass and no text leave. */
    @Property(tries = 60)
    void suggestionsCoverAnyShape(@ForAll long seed) {
        last = null;
        Random random = new Random(seed);
        List<String> documents = IntStream.range(0, 1 + random.nextInt(8))
                .mapToObj(id ->
                        "{_id: %d, note: 'a MARKER', a: %s, b: %s}".formatted(id, value(random, 3), value(random, 3)))
                .toList();

        assertThat(export(documents, suggested(documents)).toString()).doesNotContain("MARKER");
    }

    private static String value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 4 : 9)) {
            case 0 -> "'a MARKER'";
            case 1 -> List.of("true", "null", "[]", "{}", OID).get(random.nextInt(5));
            case 2 -> "7";
            case 3 -> "{$code: 'MARKER'}";
            case 4 -> "[%s, %s]".formatted(value(random, depth - 1), value(random, depth - 1));
            case 5 -> "{'MARKER %d': %s}".formatted(random.nextInt(99), value(random, depth - 1));
            case 6 -> "{count: %s}".formatted(value(random, depth - 1));
            default -> "{status: %s, x: %s}".formatted(value(random, depth - 1), value(random, depth - 1));
        };
    }

    private static String letters(int number) {
        return StringUtils.replaceChars(Integer.toString(number), "0123456789", "bcdfghjklm");
    }

    private String[] suggested(List<String> documents) {
        return requireNonNull(catchThrowable(() -> export(documents)).getMessage())
                .lines()
                .filter(line -> line.contains(".mask."))
                .map(line -> StringUtils.substringAfter(line, ".mask."))
                .toArray(String[]::new);
    }
}
