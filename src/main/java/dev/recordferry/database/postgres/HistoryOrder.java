package dev.recordferry.database.postgres;

/**
 * Keeps a row's entries in the order of its changes. A change's trigger fires only when its statement or cascade is
 * over, and by then another trigger may have changed the row again and been recorded. The late entry then moves those
 * that overtook it behind itself.
 *
 * <p>It knows them by the version of the row that they replaced. Where one transaction both made and replaced a
 * version, its cmin is a combo command id, and those rise along a row's versions.
 */
final class HistoryOrder {
    /** The setting, completed by a table's oid, that is on once a trigger has changed the table in this transaction. */
    private static final String NESTED = "recordferry.nested_";

    /** The test that a change can neither overtake nor be overtaken, with {@code %1$s} for the table's oid. */
    static final String IN_TURN = "pg_catalog.int4eq(pg_catalog.pg_trigger_depth(), 1)"
            + " AND COALESCE(pg_catalog.textne(pg_catalog.current_setting('" + NESTED + "%1$s', true), 'on'), true)";

    /** What follows the trigger's arguments in {@code setup}, from place 5 on. */
    static final String VERSIONS = """
            ARRAY[OLD.xmin::pg_catalog.text, OLD.cmin::pg_catalog.text, NEW.cmin::pg_catalog.text, NEW.xmax::pg_catalog.text, NEW.ctid::pg_catalog.text]""";

    static final String VARIABLES = """
              top bigint := pg_current_xact_id()::text; ahead bigint; version bigint; mine bigint; later bigint; overtaken boolean;
            """;

    /** Before the entries. It finds their {@code version}: the transaction's id, and below that the combo id. */
    static final String MARK = """
              IF pg_trigger_depth() > 1 THEN
                PERFORM set_config('%s' || rel, 'on', true);
                ahead := (setup[5]::bigint - top) & 4294967295;
                BEGIN
                  IF ahead < 2147483648 AND pg_xact_status((top + ahead)::text::xid8) = 'in progress' THEN
                    version := top << 32 | setup[6]::bigint;
                  END IF;
                EXCEPTION WHEN invalid_parameter_value THEN
                  -- The xmin of a frozen row can seem to lie in the future.
                END;
              END IF;
            """.formatted(NESTED);

    /** After the entry {@code mine} under the key {@code label}. An xmax may be no more than a lock. */
    static final String RESTORE = """
              IF setup[8] <> '0' AND current_setting('%s' || rel, true) = 'on' THEN
                EXECUTE format('SELECT NOT EXISTS (SELECT FROM ONLY %%s WHERE ctid = $1)', rel::regclass) INTO overtaken USING setup[9]::tid;
              END IF;
              IF overtaken THEN
                later := (
                  SELECT min(id) FROM ${log}
                  WHERE key_hash = hashtextextended(label, 0) AND row_key = label AND replaced BETWEEN top << 32 | setup[7]::bigint AND top << 32 | 4294967295
                    AND id > coalesce((
                      SELECT id FROM ${log} WHERE key_hash = hashtextextended(label, 0) AND at < statement_timestamp() ORDER BY id DESC LIMIT 1), 0));
                WHILE later IS NOT NULL LOOP
                  UPDATE ${log} SET id = DEFAULT, at = clock_timestamp() WHERE id = later
                  RETURNING CASE operation WHEN 'moved' THEN other_key ELSE row_key END INTO label;
                  later := (SELECT min(id) FROM ${log} WHERE key_hash = hashtextextended(label, 0) AND row_key = label AND id > later AND id < mine);
                END LOOP;
              END IF;
            """.formatted(NESTED);

    private HistoryOrder() {}
}
