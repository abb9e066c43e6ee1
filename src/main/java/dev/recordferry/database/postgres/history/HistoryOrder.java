package dev.recordferry.database.postgres.history;

/**
 * Keeps a row's entries in the order of its changes. A change's trigger fires only when its statement or cascade is
 * over, and by then a function or another trigger may have changed the row again and been recorded. The late entry then
 * moves those that overtook it behind itself.
 *
 * <p>It knows them by the version of the row that they replaced. Where one transaction both made and replaced a
 * version, its cmin is a combo command id, and those rise along a row's versions. An entry's {@code replaced} has that
 * below the transaction's id, or else is null. A setting holds the transaction's highest, so few changes need to look.
 *
 * @param mark the function with the code {@link #MARK}
 * @param order the function with the code {@link #ORDER}
 * @param highest the setting's name, as a literal
 */
record HistoryOrder(String mark, String order, String highest) {
    static final String MARK_SIGNATURE = "(made xid, step cid) RETURNS bigint STRICT";

    /** Gives a version's {@code replaced}. The xmin of a frozen row can seem to lie in the future. */
    static final String MARK = """
            DECLARE
              top bigint := pg_current_xact_id()::text;
              ahead bigint := (made::text::bigint - top) & 4294967295;
              version bigint := top << 32 | step::text::bigint;
            BEGIN
              IF ahead > 0 THEN
                BEGIN
                  IF ahead >= 2147483648 OR pg_xact_status((top + ahead)::text::xid8) <> 'in progress' THEN
                    RETURN NULL;
                  END IF;
                EXCEPTION WHEN invalid_parameter_value THEN
                  RETURN NULL;
                END;
              END IF;
              PERFORM set_config(${highest}, greatest(version, nullif(current_setting(${highest}, true), '')::bigint)::text, true);
              RETURN version;
            END""";

    /** With these, and the spelling of its queries, only one plan is left, even if the history was analyzed while empty. */
    static final String ORDER_SIGNATURE =
            "(label text, own bigint, step cid, log text) RETURNS void SET enable_seqscan = off SET enable_sort = off SET jit = off";

    /** Follows the insert of an entry under a key, with its own {@code replaced} and the cmin of the version that it made. It is told the history table's present name. */
    static final String ORDER = """
            DECLARE
              top bigint := pg_current_xact_id()::text::bigint << 32;
              low bigint := greatest(own + 1, top | step::text::bigint);
              hash bigint := hashtextextended(label, 0);
              mine bigint;
              later bigint;
              spot tid;
              entry record;
            BEGIN
              IF current_setting(${highest})::bigint < low THEN
                RETURN;
              END IF;
              mine := currval(pg_get_serial_sequence(log, 'id'));
              later := mine;
              FOR entry IN EXECUTE format('
                SELECT ctid, id, operation, replaced FROM %s
                WHERE (key_hash, id) < ($1, $2) AND key_hash >= $1 AND row_key = $3 ORDER BY key_hash DESC, id DESC', log) USING hash, mine, label
              LOOP
                IF entry.replaced BETWEEN low AND top | 4294967295 THEN
                  later := entry.id;
                  spot := entry.ctid;
                ELSIF entry.operation <> 'insert' THEN
                  EXIT;
                END IF;
              END LOOP;
              WHILE later < mine LOOP
                EXECUTE format('
                  UPDATE %s SET id = DEFAULT, at = clock_timestamp() WHERE ctid = $1
                  RETURNING CASE operation WHEN ''moved'' THEN other_key ELSE row_key END', log) INTO label USING spot;
                EXECUTE format('
                  SELECT id, ctid FROM %s WHERE (key_hash, id) > ($1, $2) AND key_hash <= $1 AND row_key = $3 ORDER BY key_hash, id LIMIT 1', log)
                INTO later, spot USING hashtextextended(label, 0), later, label;
              END LOOP;
            END""";

    /** The trigger's expression for its entry's {@code replaced}. Like the next two, it names every schema. */
    String replaced() {
        return "CASE WHEN pg_catalog.int4le(pg_catalog.age(OLD.xmin), 0) THEN " + mark + "(OLD.xmin, OLD.cmin) END";
    }

    /** The test that the trigger's change may have been overtaken. An xmax may be no more than a lock. */
    String late() {
        return "pg_catalog.textne(pg_catalog.current_setting(" + highest
                + ", true), '') AND NOT pg_catalog.xideq(NEW.xmax, '0')";
    }

    /** The trigger's statement that follows a late entry under this key. */
    String restore(String key, String log) {
        return "PERFORM " + order + "(" + key + ", " + replaced() + ", NEW.cmin, " + HistoryTriggers.literal(log)
                + "::pg_catalog.text);";
    }
}
