package dev.recordferry.database.postgres.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Digest;
import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The SQL that sets up and takes down one table's history. */
public record HistoryTriggers(TableName log) {
    /** Triggers fire in the order of their names. Going first keeps an entry ahead of those that other triggers cause. */
    public static final String ROWS = "0_recordferry_history_rows";

    public static final String TRUNCATE = "0_recordferry_history_truncate";

    private static final String TABLE = """
            CREATE TABLE IF NOT EXISTS ${log} (
              id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
              at timestamptz NOT NULL,
              author text NOT NULL,
              operation text NOT NULL,
              row_key text NOT NULL,
              key_hash bigint NOT NULL,
              other_key text,
              old json,
              places bigint[],
              replaced bigint,
              UNIQUE (key_hash, id)
            )""";

    private static final String DETACH = """
              FOR step IN
                SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
                WHERE tgfoid = to_regprocedure(${logText} || '()') AND tgparentid = 0
              LOOP
                EXECUTE step;
              END LOOP;
            """;

    /** Numbers are looked up when this runs, which may be in another database than it was printed for. */
    private static final String ATTACH = """
            DECLARE
              home regclass := ${table};
              boss regrole := (SELECT relowner FROM pg_class WHERE oid = home);
              fresh boolean := NOT EXISTS (SELECT FROM ${log});
              setup text;
              step text;
              fits text := 'false';
            BEGIN
              IF ${types} = ARRAY(
                SELECT attname || ' ' || regexp_replace(format_type(atttypid, atttypmod), '^.*[.]', '') FROM pg_attribute
                WHERE attrelid = home AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v' ORDER BY attnum)
              THEN
                fits := format('pg_catalog.oideq(TG_RELID, %1$L::pg_catalog.regclass) AND pg_catalog.texteq(%2$s(%1$L::pg_catalog.oid), %3$L)', home::oid, ${shapeText}, ${shape}(home::oid));
              END IF;
              EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS %L',
                ${logText}, format('DECLARE olds pg_catalog.text[]; BEGIN IF pg_catalog.oideq(pg_catalog.to_regnamespace(%L), %L) THEN IF %s THEN',
                  ${schemaText}, ${schemaText}::regnamespace::oid, fits) || ${trigger});
              DROP FUNCTION IF EXISTS ${order}(text, bigint, cid);
            """ + DETACH + """
              ALTER TABLE ${log} ADD IF NOT EXISTS replaced bigint;
              setup := format('%L, %L, %L, %L, %L', home::oid, ${keyPlaces}, ${hidden}, ${hiddenPlaces}, ${known});
              EXECUTE format('CREATE TRIGGER "${rows}" AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s(%s)', home, ${logText}, setup);
              FOR step IN
                SELECT format('CREATE TRIGGER "${truncate}" BEFORE TRUNCATE ON %s EXECUTE FUNCTION %s(%s)', oid::regclass, ${logText}, setup)
                FROM pg_class WHERE relkind IN ('r', 'p') AND oid IN (SELECT home UNION SELECT relid FROM pg_partition_tree(home))
                -- All belongs to the table's owner. What default privileges gave to others is taken back.
                UNION ALL SELECT format('ALTER TABLE %s OWNER TO %s', oid::regclass, boss) FROM pg_class WHERE oid = ${logText}::regclass AND relowner <> boss
                UNION ALL SELECT format('ALTER FUNCTION %s OWNER TO %s', signature, boss)
                FROM unnest(ARRAY[${logText} || '()', ${logText} || '(oid, text, text, text[])', ${anyText} || '(oid, text, name, text, text, text[])',
                  ${spellText} || '(record)', ${shapeText} || '(oid)', ${markText} || '(xid, cid)', ${orderText} || '(text, bigint, cid, text)']) signature
                UNION ALL SELECT format('REVOKE ALL ON FUNCTION %s() FROM %s', ${logText}, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
                FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner)))
                WHERE oid = to_regprocedure(${logText} || '()') AND grantee NOT IN (boss, proowner)
                UNION ALL SELECT format('REVOKE ALL ON TABLE %s FROM %s', oid::regclass, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
                FROM pg_class, aclexplode(relacl)
                WHERE oid IN (${logText}::regclass, pg_get_serial_sequence(${logText}, 'id')::regclass)
                  AND grantee NOT IN (boss, relowner) AND fresh
              LOOP
                EXECUTE step;
              END LOOP;
              ${note};
            END""";

    List<String> enabling(TrackedTable table, HistorySetup setup) {
        String shortcut = new HistoryFastPath(table, setup, Sql.quote(log), function("text"), order()).code();
        Map<String, String> more = Map.of(
                "table",
                literal(Sql.quote(table.name())),
                "types",
                array(table.fields().stream()
                        .map(field -> field.name() + " " + field.type().replaceFirst("^.*\\.", ""))
                        .toList()),
                "trigger",
                body(fill(HistoryFunctions.TRIGGER, Map.of("shortcut", shortcut))),
                "keyPlaces",
                places(setup.key()),
                "hidden",
                array(setup.names(true)),
                "hiddenPlaces",
                places(setup.names(true)),
                "known",
                array(setup.names(true).isEmpty() ? List.of() : setup.names()),
                "note",
                note("enable", setup.json(), "home::oid::bigint || " + places(setup.names()) + "::bigint[]"));
        return List.of(
                fill(TABLE, more),
                helper(
                        Sql.quote(log),
                        "(rel oid, op text, fields text, setup text[]) RETURNS void",
                        HistoryFunctions.RECORD),
                helper(
                        function("text"),
                        "(wrapped record) RETURNS text STABLE " + HistoryFunctions.SPELLING,
                        HistoryFunctions.SPELL),
                helper(
                        function("any"),
                        "(rel oid, op text, fired name, was text, becomes text, setup text[]) RETURNS void",
                        HistoryFunctions.ANY),
                helper(function("shape"), "(rel oid) RETURNS text IMMUTABLE", HistoryFunctions.SHAPE),
                helper(function("mark"), HistoryOrder.MARK_SIGNATURE, HistoryOrder.MARK),
                helper(function("order"), HistoryOrder.ORDER_SIGNATURE, HistoryOrder.ORDER),
                "DO " + body(fill(ATTACH, more)));
    }

    List<String> disabling(String json) {
        return List.of("DO "
                + body(fill(
                        "DECLARE\n  step text;\nBEGIN\n" + DETACH + """
                  DROP FUNCTION IF EXISTS ${log}(), ${log}(oid, text, text, text[]), ${any}(oid, text, name, text, text, text[]),
                    ${spell}(record), ${shape}(oid), ${mark}(xid, cid), ${order}(text, bigint, cid), ${order}(text, bigint, cid, text);
                  ${note};
                END""",
                        Map.of("note", note("disable", json, "NULL")))));
    }

    String note(String operation, String json, String places) {
        return """
                INSERT INTO %s (at, author, operation, row_key, key_hash, old, places)
                  VALUES (clock_timestamp(), session_user, '%s', '', hashtextextended('', 0), %s, %s)""".formatted(Sql.quote(log), operation, literal(json), places);
    }

    /** Whatever standard_conforming_strings is. */
    static String literal(String text) {
        return text.contains("\\") ? "E" + Sql.literal(text.replace("\\", "\\\\")) : Sql.literal(text);
    }

    private String fill(String template, Map<String, String> more) {
        Map<String, String> values = new HashMap<>(more);
        for (String name : List.of("any", "shape", "mark", "order")) {
            values.put(name, function(name));
            values.put(name + "Text", literal(function(name)));
        }
        values.putAll(Map.of(
                "log",
                Sql.quote(log),
                "logText",
                literal(Sql.quote(log)),
                "spell",
                function("text"),
                "spellText",
                literal(function("text")),
                "schemaText",
                literal(Sql.quote(log.schema())),
                "rows",
                ROWS,
                "truncate",
                TRUNCATE,
                "author",
                HistoryFastPath.AUTHOR,
                "oldField",
                unquoted("parts[i]"),
                "newField",
                unquoted("parts[i + shift]")));
        values.putAll(Map.of(
                "name",
                literal(log.name()),
                "highest",
                order().highest(),
                "replaced",
                order().replaced(),
                "late",
                order().late()));
        return Pattern.compile("\\$\\{(\\w+)}")
                .matcher(template)
                .replaceAll(found -> Matcher.quoteReplacement(requireNonNull(values.get(found.group(1)))));
    }

    private HistoryOrder order() {
        return new HistoryOrder(
                function("mark"),
                function("order"),
                literal("recordferry.replaced_" + Digest.of(Sql.quote(log)).substring(24)));
    }

    /** A function that runs with its caller's rights. */
    private String helper(String name, String signature, String code) {
        return "CREATE OR REPLACE FUNCTION " + name + signature + "\n  LANGUAGE plpgsql " + HistoryFunctions.SAFE_PATH
                + " AS " + body(fill(code, Map.of()));
    }

    private String function(String suffix) {
        return Sql.quote(new TableName(log.schema(), log.name() + "_" + suffix));
    }

    private static String unquoted(String field) {
        return "CASE ascii(%1$s) WHEN 34 THEN replace(left(substr(%1$s, 2), -1), '\"\"', '\"') ELSE %1$s END"
                .formatted(field);
    }

    private static String array(List<String> names) {
        return names.stream().map(HistoryTriggers::literal).collect(joining(", ", "ARRAY[", "]::text[]"));
    }

    private static String places(List<String> names) {
        return "ARRAY(SELECT coalesce(attnum, 0) FROM unnest(" + array(names)
                + ") WITH ORDINALITY c (name, n) LEFT JOIN pg_attribute ON attrelid = home AND attname = name ORDER BY n)";
    }

    /** In dollar quotes that no name in it can end. */
    private static String body(String code) {
        String tag = "$history$";
        while (code.contains(tag)) {
            tag = "$_" + tag.substring(1);
        }
        return tag + "\n" + code + "\n" + tag;
    }
}
