CREATE TABLE IF NOT EXISTS "public"."recordferry_history_item_13e6521d" (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL,
  author text NOT NULL,
  operation text NOT NULL,
  row_key text NOT NULL,
  key_hash bigint NOT NULL,
  other_key text,
  old json,
  places bigint[],
  UNIQUE (key_hash, id)
);

CREATE OR REPLACE FUNCTION "public"."recordferry_history_item_13e6521d"(rel oid, op text, fields text, setup text[]) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $history$
DECLARE
  parts text[] := string_to_array(replace(replace(fields, '%', '%25'), chr(92) || chr(92), chr(92)), '"');
  home oid := setup[0]::oid;
  keys smallint[] := setup[1]::smallint[];
  hidden text[]; known text[]; was text[]; becomes text[]; names text[]; olds text[]; places bigint[];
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
  END IF;

  FOR i IN 1..cardinality(parts) - shift LOOP
    LOOP
      place := coalesce(place, 0::smallint) + 1::smallint;
      EXIT WHEN has_column_privilege(rel, place, 'SELECT') IS NOT NULL;
    END LOOP;
    IF place = ANY (keys) THEN
      was[array_position(keys, place)] := CASE ascii(parts[i]) WHEN 34 THEN replace(left(substr(parts[i], 2), -1), '""', '"') ELSE parts[i] END;
      becomes[array_position(keys, place)] := CASE ascii(parts[i + shift]) WHEN 34 THEN replace(left(substr(parts[i + shift], 2), -1), '""', '"') ELSE parts[i + shift] END;
    END IF;
    CONTINUE WHEN op = 'insert' OR shift > 0 AND parts[i] IS NOT DISTINCT FROM parts[i + shift];
    label := (pg_identify_object_as_address('pg_class'::regclass, rel, place)).object_names[3];
    CONTINUE WHEN label = ANY (hidden) OR label <> ALL (known);
    names := names || label;
    olds := olds || replace(replace(CASE ascii(parts[i]) WHEN 34 THEN replace(left(substr(parts[i], 2), -1), '""', '"') ELSE parts[i] END, '%2C', ','), '%25', '%');
    places := places || place::bigint;
  END LOOP;
  IF names IS NULL AND shift > 0 THEN
    RETURN;
  END IF;

  label := coalesce(array_to_string(becomes, ','), '');
  IF was <> becomes THEN
    INSERT INTO "public"."recordferry_history_item_13e6521d" (at, author, operation, row_key, key_hash, other_key)
    VALUES (clock_timestamp(), CASE WHEN pg_catalog.textne(pg_catalog.current_setting('recordferry.author', true), '') THEN pg_catalog.current_setting('recordferry.author')
        WHEN pg_catalog.textne(pg_catalog.current_setting('role'), 'none') THEN pg_catalog.current_setting('role') ELSE session_user::pg_catalog.text END, 'moved', array_to_string(was, ','), hashtextextended(array_to_string(was, ','), 0), label);
  ELSE
    was := NULL;
  END IF;
  INSERT INTO "public"."recordferry_history_item_13e6521d" (at, author, operation, row_key, key_hash, other_key, old, places)
  VALUES (clock_timestamp(), CASE WHEN pg_catalog.textne(pg_catalog.current_setting('recordferry.author', true), '') THEN pg_catalog.current_setting('recordferry.author')
        WHEN pg_catalog.textne(pg_catalog.current_setting('role'), 'none') THEN pg_catalog.current_setting('role') ELSE session_user::pg_catalog.text END, op, label, hashtextextended(label, 0), array_to_string(was, ','), json_object(names, olds), rel::bigint || places);
END
$history$;

CREATE OR REPLACE FUNCTION "public"."recordferry_history_item_13e6521d_text"(wrapped record) RETURNS text STABLE SET DateStyle = ISO SET TimeZone = 'UTC' SET IntervalStyle = postgres SET extra_float_digits = 3 SET bytea_output = hex SET lc_monetary = 'C'
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $history$
DECLARE
  field text := nullif(left(substr(concat(wrapped), 2), -1), '');
BEGIN
  RETURN CASE ascii(field) WHEN 34 THEN replace(replace(left(substr(field, 2), -1), '""', '"'), chr(92) || chr(92), chr(92)) ELSE field END;
END
$history$;

CREATE OR REPLACE FUNCTION "public"."recordferry_history_item_13e6521d_any"(rel oid, op text, fired name, was text, becomes text, setup text[]) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $history$
DECLARE
  leaf oid;
  fields text;
BEGIN
  IF op <> 'TRUNCATE' THEN
    PERFORM "public"."recordferry_history_item_13e6521d"(rel, lower(op COLLATE "C") COLLATE "default", concat_ws(',', left(substr(was, 2), -1), left(substr(becomes, 2), -1)), setup);
  ELSE
    -- A new partition gets no TRUNCATE trigger, so the nearest table above it that has one stands in.
    FOR leaf IN
      SELECT c.oid FROM pg_class c JOIN pg_trigger r ON r.tgrelid = c.oid AND r.tgname = '0_recordferry_history_rows'
      WHERE c.relkind = 'r' AND c.oid IN (SELECT rel UNION SELECT relid FROM pg_partition_tree(rel))
        AND rel = coalesce((
          SELECT t.tgrelid FROM pg_partition_ancestors(c.oid) WITH ORDINALITY a (relid, n)
          JOIN pg_trigger t ON t.tgrelid = a.relid AND t.tgname = fired ORDER BY n LIMIT 1), c.oid)
    LOOP
      FOR fields IN EXECUTE format('SELECT %s(ROW((t.*)::record)) FROM ONLY %s t', '"public"."recordferry_history_item_13e6521d_text"', leaf::regclass) LOOP
        PERFORM "public"."recordferry_history_item_13e6521d"(leaf, 'truncate'::text, left(substr(fields, 2), -1), setup);
      END LOOP;
    END LOOP;
  END IF;
END
$history$;

CREATE OR REPLACE FUNCTION "public"."recordferry_history_item_13e6521d_shape"(rel oid) RETURNS text IMMUTABLE
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $history$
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
END
$history$;

DO $_history$
DECLARE
  home regclass := '"public"."item"';
  boss regrole := (SELECT relowner FROM pg_class WHERE oid = home);
  fresh boolean := NOT EXISTS (SELECT FROM "public"."recordferry_history_item_13e6521d");
  setup text;
  step text;
  fits text := 'false';
BEGIN
  IF ARRAY['id integer', 'name character varying(50)', 'price numeric(8,2)']::text[] = ARRAY(
    SELECT attname || ' ' || regexp_replace(format_type(atttypid, atttypmod), '^.*[.]', '') FROM pg_attribute
    WHERE attrelid = home AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
  THEN
    fits := format('pg_catalog.oideq(TG_RELID, %1$L::pg_catalog.regclass) AND pg_catalog.texteq(%2$s(%1$L::pg_catalog.oid), %3$L)', home::oid, '"public"."recordferry_history_item_13e6521d_shape"', "public"."recordferry_history_item_13e6521d_shape"(home::oid));
  END IF;
  EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS %L',
    '"public"."recordferry_history_item_13e6521d"', 'DECLARE olds pg_catalog.text[]; BEGIN IF ' || fits || ' THEN' || $history$
    IF pg_catalog.texteq(TG_OP, 'UPDATE') AND OLD."id" OPERATOR(pg_catalog.=) NEW."id" THEN
      IF pg_catalog.texteq(OLD."name"::pg_catalog.text COLLATE pg_catalog."C", NEW."name"::pg_catalog.text) THEN NULL; ELSIF pg_catalog.int4ne(pg_catalog.num_nulls(OLD."name", NEW."name"), 2) THEN
        olds := pg_catalog.array_cat(olds, ARRAY['name', OLD."name"::pg_catalog.text COLLATE pg_catalog."C"]);
      END IF;
      IF pg_catalog.texteq(OLD."price"::pg_catalog.text COLLATE pg_catalog."C", NEW."price"::pg_catalog.text) THEN NULL; ELSIF pg_catalog.int4ne(pg_catalog.num_nulls(OLD."price", NEW."price"), 2) THEN
        olds := pg_catalog.array_cat(olds, ARRAY['price', OLD."price"::pg_catalog.text COLLATE pg_catalog."C"]);
      END IF;
      IF olds IS NOT NULL THEN
        INSERT INTO "public"."recordferry_history_item_13e6521d" (at, author, operation, row_key, key_hash, old) VALUES (pg_catalog.clock_timestamp(),
        CASE WHEN pg_catalog.textne(pg_catalog.current_setting('recordferry.author', true), '') THEN pg_catalog.current_setting('recordferry.author')
        WHEN pg_catalog.textne(pg_catalog.current_setting('role'), 'none') THEN pg_catalog.current_setting('role') ELSE session_user::pg_catalog.text END,
        'update', OLD."id"::pg_catalog.text COLLATE pg_catalog."C", pg_catalog.hashtextextended(OLD."id"::pg_catalog.text COLLATE pg_catalog."C", 0), pg_catalog.json_object(olds));
      END IF;
      RETURN NULL;
    ELSIF pg_catalog.texteq(TG_OP, 'INSERT') THEN
      INSERT INTO "public"."recordferry_history_item_13e6521d" (at, author, operation, row_key, key_hash, old) VALUES (pg_catalog.clock_timestamp(),
        CASE WHEN pg_catalog.textne(pg_catalog.current_setting('recordferry.author', true), '') THEN pg_catalog.current_setting('recordferry.author')
        WHEN pg_catalog.textne(pg_catalog.current_setting('role'), 'none') THEN pg_catalog.current_setting('role') ELSE session_user::pg_catalog.text END,
        'insert', NEW."id"::pg_catalog.text COLLATE pg_catalog."C", pg_catalog.hashtextextended(NEW."id"::pg_catalog.text COLLATE pg_catalog."C", 0), pg_catalog.json_object(olds));
      RETURN NULL;
    ELSIF pg_catalog.texteq(TG_OP, 'DELETE') THEN
      olds := pg_catalog.array_cat(olds, ARRAY['id', OLD."id"::pg_catalog.text COLLATE pg_catalog."C"]);
      olds := pg_catalog.array_cat(olds, ARRAY['name', OLD."name"::pg_catalog.text COLLATE pg_catalog."C"]);
      olds := pg_catalog.array_cat(olds, ARRAY['price', OLD."price"::pg_catalog.text COLLATE pg_catalog."C"]);
      INSERT INTO "public"."recordferry_history_item_13e6521d" (at, author, operation, row_key, key_hash, old) VALUES (pg_catalog.clock_timestamp(),
        CASE WHEN pg_catalog.textne(pg_catalog.current_setting('recordferry.author', true), '') THEN pg_catalog.current_setting('recordferry.author')
        WHEN pg_catalog.textne(pg_catalog.current_setting('role'), 'none') THEN pg_catalog.current_setting('role') ELSE session_user::pg_catalog.text END,
        'delete', OLD."id"::pg_catalog.text COLLATE pg_catalog."C", pg_catalog.hashtextextended(OLD."id"::pg_catalog.text COLLATE pg_catalog."C", 0), pg_catalog.json_object(olds));
      RETURN NULL;
    END IF;
  END IF;
  PERFORM "public"."recordferry_history_item_13e6521d_any"(TG_RELID, TG_OP, TG_NAME, "public"."recordferry_history_item_13e6521d_text"(ROW(OLD)), "public"."recordferry_history_item_13e6521d_text"(ROW(NEW)), TG_ARGV);
  RETURN NULL;
END
$history$);
  FOR step IN
    SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
    WHERE tgfoid = to_regprocedure('"public"."recordferry_history_item_13e6521d"' || '()') AND tgparentid = 0
  LOOP
    EXECUTE step;
  END LOOP;
  setup := format('%L, %L, %L, %L, %L', home::oid, ARRAY(SELECT coalesce(attnum, 0) FROM unnest(ARRAY['id']::text[]) WITH ORDINALITY c (name, n) LEFT JOIN pg_attribute ON attrelid = home AND attname = name ORDER BY n), ARRAY[]::text[], ARRAY(SELECT coalesce(attnum, 0) FROM unnest(ARRAY[]::text[]) WITH ORDINALITY c (name, n) LEFT JOIN pg_attribute ON attrelid = home AND attname = name ORDER BY n), ARRAY[]::text[]);
  EXECUTE format('CREATE TRIGGER "0_recordferry_history_rows" AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s(%s)', home, '"public"."recordferry_history_item_13e6521d"', setup);
  FOR step IN
    SELECT format('CREATE TRIGGER "0_recordferry_history_truncate" BEFORE TRUNCATE ON %s EXECUTE FUNCTION %s(%s)', oid::regclass, '"public"."recordferry_history_item_13e6521d"', setup)
    FROM pg_class WHERE relkind IN ('r', 'p') AND oid IN (SELECT home UNION SELECT relid FROM pg_partition_tree(home))
    -- All belongs to the table's owner. What default privileges gave to others is taken back.
    UNION ALL SELECT format('ALTER TABLE %s OWNER TO %s', oid::regclass, boss) FROM pg_class WHERE oid = '"public"."recordferry_history_item_13e6521d"'::regclass AND relowner <> boss
    UNION ALL SELECT format('ALTER FUNCTION %s OWNER TO %s', signature, boss)
    FROM unnest(ARRAY['"public"."recordferry_history_item_13e6521d"' || '()', '"public"."recordferry_history_item_13e6521d"' || '(oid, text, text, text[])', '"public"."recordferry_history_item_13e6521d_any"' || '(oid, text, name, text, text, text[])',
      '"public"."recordferry_history_item_13e6521d_text"' || '(record)', '"public"."recordferry_history_item_13e6521d_shape"' || '(oid)']) signature
    UNION ALL SELECT format('REVOKE ALL ON FUNCTION %s() FROM %s', '"public"."recordferry_history_item_13e6521d"', CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner)))
    WHERE oid = to_regprocedure('"public"."recordferry_history_item_13e6521d"' || '()') AND grantee NOT IN (boss, proowner)
    UNION ALL SELECT format('REVOKE ALL ON TABLE %s FROM %s', oid::regclass, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_class, aclexplode(relacl)
    WHERE oid IN ('"public"."recordferry_history_item_13e6521d"'::regclass, pg_get_serial_sequence('"public"."recordferry_history_item_13e6521d"', 'id')::regclass)
      AND grantee NOT IN (boss, relowner) AND fresh
  LOOP
    EXECUTE step;
  END LOOP;
  INSERT INTO "public"."recordferry_history_item_13e6521d" (at, author, operation, row_key, key_hash, old, places)
  VALUES (clock_timestamp(), session_user, 'enable', '', hashtextextended('', 0), '{"format":1,"schema":"public","table":"item","key":["id"],"columns":[{"name":"id","type":"integer","excluded":false,"cascaded":false},{"name":"name","type":"character varying(50)","excluded":false,"cascaded":false},{"name":"price","type":"numeric(8,2)","excluded":false,"cascaded":false}],"renamed":{},"continues":false}', home::oid::bigint || ARRAY(SELECT coalesce(attnum, 0) FROM unnest(ARRAY['id', 'name', 'price']::text[]) WITH ORDINALITY c (name, n) LEFT JOIN pg_attribute ON attrelid = home AND attname = name ORDER BY n)::bigint[]);
END
$_history$;
