package dev.recordferry.database.postgres.history;

/**
 * The PL/pgSQL that records a change, with placeholders that {@link HistoryTriggers} fills.
 *
 * <p>Unlike {@link HistoryFastPath} it names no column, so no migration of the table can break it. It parses a row's
 * text form, which unlike JSON is exact for every type and needs no equality operator. It gets names from functions
 * that read the catalog cache: that is faster than a query, and correct even under a snapshot older than the last
 * migration.
 */
final class HistoryFunctions {
    /**
     * Writes one change's entries. {@code setup} begins with the trigger's arguments: the table's oid, its key's column
     * numbers, the excluded names and numbers, and all names. Then come the entry's {@code replaced} and, if it may be
     * late, the new version's cmin; see {@link HistoryOrder}. Last comes the history's schema, if the trigger had to
     * look it up.
     */
    static final String RECORD = """
            DECLARE
              parts text[] := string_to_array(replace(replace(fields, '%', '%25'), chr(92) || chr(92), chr(92)), '"');
              home oid := setup[0]::oid;
              keys smallint[] := setup[1]::smallint[];
              hidden text[]; known text[]; was text[]; becomes text[]; names text[]; olds text[]; places bigint[]; virtuals smallint[];
              log text := setup[7] || '.' || quote_ident(${name});
              shift int; place smallint; k smallint; label text;
            BEGIN
              -- Every second part lay within quotes. An update brings the old fields, then the new ones.
              FOR i IN 2..cardinality(parts) BY 2 LOOP
                parts[i] := replace(parts[i], ',', '%2C');
              END LOOP;
              parts := string_to_array(array_to_string(parts, '"'), ',', '');
              shift := CASE op WHEN 'update' THEN cardinality(parts) / 2 ELSE 0 END;

              -- has_column_privilege is null for a dropped column.
              FOREACH k IN ARRAY keys LOOP
                IF rel <> home OR has_column_privilege(rel, k, 'SELECT') IS NULL THEN
                  keys := (SELECT (indkey::smallint[])[0:indnkeyatts - 1] FROM pg_index WHERE indrelid = rel AND indisprimary);
                  EXIT;
                END IF;
              END LOOP;
              IF setup[2] <> '{}' THEN
                hidden := setup[2]::text[];
                IF home IN (rel, pg_partition_root(rel)) THEN
                  FOREACH k IN ARRAY setup[3]::smallint[] LOOP
                    IF has_column_privilege(home, k, 'SELECT') IS NOT NULL THEN
                      hidden := hidden || (pg_identify_object_as_address('pg_class'::regclass, home, k)).object_names[3];
                    END IF;
                  END LOOP;
                ELSIF NOT hidden <@ ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = rel) THEN
                  -- Restored from a dump, which renumbers columns: any new name may be that of an excluded one.
                  known := setup[4]::text[];
                END IF;
                -- A column that was added since may be generated from an excluded one.
                hidden := hidden || ARRAY(
                  SELECT made.attname::text FROM pg_attrdef d
                  JOIN pg_attribute made ON made.attrelid = rel AND made.attnum = d.adnum AND made.attgenerated <> ''
                  JOIN pg_attribute source ON source.attrelid = rel AND source.attname = ANY (hidden)
                  WHERE d.adrelid = rel AND made.attnum <> ALL (coalesce(keys, '{}'))
                    AND strpos(d.adbin::text, ':varattno ' || source.attnum || ' ') > 0);
              END IF;

              -- A trigger sees virtual columns as NULL, so in an update they never differ.
              IF op IN ('delete', 'truncate') THEN
                virtuals := ARRAY(SELECT attnum FROM pg_attribute WHERE attrelid = rel AND attgenerated = 'v');
              END IF;

              FOR i IN 1..cardinality(parts) - shift LOOP
                LOOP
                  place := coalesce(place, 0::smallint) + 1::smallint;
                  EXIT WHEN has_column_privilege(rel, place, 'SELECT') IS NOT NULL;
                END LOOP;
                IF place = ANY (keys) THEN
                  was[array_position(keys, place)] := ${oldField};
                  becomes[array_position(keys, place)] := ${newField};
                END IF;
                CONTINUE WHEN op = 'insert' OR place = ANY (virtuals) OR shift > 0 AND parts[i] IS NOT DISTINCT FROM parts[i + shift];
                label := (pg_identify_object_as_address('pg_class'::regclass, rel, place)).object_names[3];
                CONTINUE WHEN label = ANY (hidden) OR label <> ALL (known);
                names := names || label;
                olds := olds || replace(replace(${oldField}, '%2C', ','), '%25', '%');
                places := places || place::bigint;
              END LOOP;
              IF names IS NULL AND shift > 0 THEN
                RETURN;
              END IF;

              label := coalesce(array_to_string(becomes, ','), '');
              IF was <> becomes THEN
                EXECUTE format('INSERT INTO %s (at, author, operation, row_key, key_hash, other_key, replaced)
                                VALUES (clock_timestamp(), $1, ''moved'', $2, hashtextextended($2, 0), $3, $4)', coalesce(log, ${logLiteral}))
                USING ${author}, array_to_string(was, ','), label, setup[5]::bigint;
              ELSE
                was := NULL;
              END IF;
              IF log IS NULL THEN
                INSERT INTO ${log} (at, author, operation, row_key, key_hash, other_key, old, places, replaced)
                VALUES (clock_timestamp(), ${author}, op, label, hashtextextended(label, 0), array_to_string(was, ','), json_object(names, olds), rel::bigint || places, setup[5]::bigint);
              ELSE
                EXECUTE format('INSERT INTO %s (at, author, operation, row_key, key_hash, other_key, old, places, replaced)
                                VALUES (clock_timestamp(), $1, $2, $3, hashtextextended($3, 0), $4, $5, $6, $7)', log)
                USING ${author}, op, label, array_to_string(was, ','), json_object(names, olds), rel::bigint || places, setup[5]::bigint;
              END IF;
              IF setup[6] IS NOT NULL THEN
                EXECUTE format('SELECT %s.%I($1, $2, $3, $4)', coalesce(setup[7], ${schemaLiteral}), ${name} || '_order')
                USING label, setup[5]::bigint, setup[6]::cid, coalesce(log, ${logLiteral});
              END IF;
            END""";

    /**
     * Formats a value as text. The value is wrapped in a ROW, so that the call has exactly the declared types and
     * cannot resolve to someone else's overload.
     */
    static final String TEXT = """
            DECLARE
              field text := nullif(left(substr(concat(wrapped), 2), -1), '');
            BEGIN
              RETURN CASE ascii(field) WHEN 34 THEN replace(replace(left(substr(field, 2), -1), '""', '"'), chr(92) || chr(92), chr(92)) ELSE field END;
            END""";

    static final String SAFE_PATH = "SET search_path = pg_catalog, pg_temp";

    static final String TEXT_SETTINGS = """
            SET DateStyle = ISO SET TimeZone = 'UTC' SET IntervalStyle = postgres SET extra_float_digits = 3 \
            SET bytea_output = hex SET lc_monetary = 'C'""";

    /**
     * Describes a table's columns and types. It is declared IMMUTABLE so that it is called only when the condition for
     * the {@link HistoryFastPath} is planned. That condition has the table's oid as a constant, so each migration
     * invalidates its plan.
     */
    static final String SHAPE = """
            DECLARE
              shape text := '';
              label text;
              kind oid;
            BEGIN
              FOR label IN
                SELECT (pg_identify_object_as_address('pg_class'::regclass, rel, n)).object_names[3] FROM generate_series(1, 1600) n
                WHERE has_column_privilege(rel, n::smallint, 'SELECT') IS NOT NULL
              LOOP
                EXECUTE format('SELECT pg_typeof((NULL::%s).%I)::oid', rel::regclass, label) INTO kind;
                shape := shape || format('%L %s ', label, kind);
              END LOOP;
              RETURN shape;
            EXCEPTION WHEN undefined_object OR wrong_object_type OR insufficient_privilege THEN
              -- After a restore the oid may be that of an index, or of anything else.
              RETURN NULL;
            END""";

    /**
     * The end of the trigger function. It follows the conditions that the history's schema still has its name and that
     * the fast path applies, and like them must be schema-qualified throughout. After the schema is renamed, the old
     * name means nothing or another schema, so the trigger looks its own up.
     */
    static final String TRIGGER = """
            ${fastPath}\
              END IF;
              PERFORM ${any}(TG_RELID, TG_OP, TG_NAME, ${text}(ROW(OLD)), ${text}(ROW(NEW)),
                pg_catalog.array_cat(TG_ARGV, ARRAY[(${replaced})::pg_catalog.text, CASE WHEN ${late} THEN NEW.cmin::pg_catalog.text END]));
              RETURN NULL;
            END IF;
            DECLARE
              home pg_catalog.text := coalesce((
                SELECT p.pronamespace::pg_catalog.regnamespace::pg_catalog.text
                FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_proc p ON p.oid OPERATOR(pg_catalog.=) t.tgfoid
                WHERE t.tgrelid OPERATOR(pg_catalog.=) TG_RELID AND t.tgname OPERATOR(pg_catalog.=) TG_NAME), ${schemaLiteral});
            BEGIN
              EXECUTE pg_catalog.format(
                'SELECT %1$s.%2$I($1, $2, $3, %1$s.%3$I($4), %1$s.%3$I($5), pg_catalog.array_cat($6, ARRAY[%1$s.%4$I($7, $8)::pg_catalog.text, $9, $10]))',
                home, pg_catalog.concat(${name}, '_any'), pg_catalog.concat(${name}, '_text'), pg_catalog.concat(${name}, '_mark'))
              USING TG_RELID, TG_OP, TG_NAME, ROW(OLD), ROW(NEW), TG_ARGV, CASE WHEN pg_catalog.int4le(pg_catalog.age(OLD.xmin), 0) THEN OLD.xmin END, OLD.cmin,
                CASE WHEN ${late} THEN NEW.cmin::pg_catalog.text END, home;
            END;
            RETURN NULL;
            END""";

    /** Dispatches any event to {@link #RECORD}. For a TRUNCATE it does so for each row of each affected partition. */
    static final String ANY = """
            DECLARE
              leaf oid;
              fields text;
              home text := coalesce(setup[7], ${schemaLiteral});
            BEGIN
              IF op <> 'TRUNCATE' THEN
                op := lower(op COLLATE "C");
                fields := concat_ws(',', left(substr(was, 2), -1), left(substr(becomes, 2), -1));
                IF setup[7] IS NULL THEN
                  PERFORM ${log}(rel, op COLLATE "default", fields COLLATE "default", setup COLLATE "default");
                ELSE
                  EXECUTE format('SELECT %s.%I($1, $2, $3, $4)', home, ${name}) USING rel, op, fields, setup;
                END IF;
              ELSE
                -- A new partition gets no TRUNCATE trigger, so the nearest table above it that has one stands in.
                FOR leaf IN
                  SELECT c.oid FROM pg_class c JOIN pg_trigger r ON r.tgrelid = c.oid AND r.tgname = '${rows}'
                  WHERE c.relkind = 'r' AND c.oid IN (SELECT rel UNION SELECT relid FROM pg_partition_tree(rel))
                    AND rel = coalesce((
                      SELECT t.tgrelid FROM pg_partition_ancestors(c.oid) WITH ORDINALITY a (relid, n)
                      JOIN pg_trigger t ON t.tgrelid = a.relid AND t.tgname = fired ORDER BY n LIMIT 1), c.oid)
                LOOP
                  EXECUTE format('SELECT count(%1$s.%2$I($1, ''truncate''::text, left(substr(%1$s.%3$I(ROW((t.*)::record)), 2), -1), $2)) FROM ONLY %4$s t',
                    home, ${name}, ${name} || '_text', leaf::regclass) USING leaf, setup;
                END LOOP;
              END IF;
            END""";

    private HistoryFunctions() {}
}
