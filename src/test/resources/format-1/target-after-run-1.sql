CREATE SCHEMA log;
CREATE TYPE public.mood AS ENUM (
    'glad',
    'sad'
);
CREATE TABLE log.visit (
    person integer
);
CREATE TABLE public.person (
    id integer NOT NULL,
    name text NOT NULL,
    mood public.mood,
    active boolean,
    balance numeric(6,2)
);
CREATE SEQUENCE public.person_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.person_id_seq OWNED BY public.person.id;
CREATE TABLE public.recordferry_failure (
    importer character varying(200) NOT NULL,
    failed_at character varying(40) NOT NULL,
    message text NOT NULL
);
CREATE TABLE public.recordferry_ledger (
    importer character varying(200) NOT NULL,
    stream character varying(40) NOT NULL,
    run bigint NOT NULL,
    imported_at character varying(40) NOT NULL,
    details text NOT NULL
);
ALTER TABLE ONLY public.person ALTER COLUMN id SET DEFAULT nextval('public.person_id_seq'::regclass);
INSERT INTO log.visit VALUES (1);
INSERT INTO log.visit VALUES (1);
INSERT INTO public.person VALUES (1, 'Zoe', 'glad', true, 12.50);
INSERT INTO public.person VALUES (2, 'gone', 'sad', NULL, 0.00);
INSERT INTO public.recordferry_ledger VALUES ('primary', '743499df-db99-44ef-a3f0-4b6cc4340966', 1, '2026-12-31T06:13:38.605Z', '{"format":1,"attempt":"5d1bee2f2303c98f","time":"2026-12-31T06:13:36.614Z","beganEmpty":true,"definitions":"fad312f3-212f-3fed-a746-eba70b69904d","sequenceGap":1000000000,"tables":[{"name":{"schema":"log","name":"visit"},"run":1,"loading":false,"created":{"name":{"schema":"log","name":"visit"},"columns":[{"name":"person","number":1,"type":{"sql":"integer","kind":"INTEGER","size":32,"array":false},"nullable":true,"withheld":false}]},"altered":false,"refused":0,"departed":false},{"name":{"schema":"public","name":"person"},"run":1,"loading":false,"created":{"name":{"schema":"public","name":"person"},"columns":[{"name":"id","number":1,"type":{"sql":"integer","kind":"INTEGER","size":32,"array":false},"nullable":false,"defaultValue":"nextval(''public.person_id_seq''::regclass)","sequence":{"schema":"public","name":"person_id_seq"},"withheld":false},{"name":"name","number":2,"type":{"sql":"text","kind":"TEXT","array":false},"nullable":false,"withheld":false},{"name":"mood","number":3,"type":{"sql":"public.mood","kind":"ENUM","array":false},"nullable":true,"withheld":false},{"name":"active","number":4,"type":{"sql":"boolean","kind":"BOOLEAN","array":false},"nullable":true,"withheld":false},{"name":"balance","number":5,"type":{"sql":"numeric(6,2)","kind":"DECIMAL","size":6,"scale":2,"array":false},"nullable":true,"withheld":false}],"key":["id"],"constraints":[{"name":"person_pkey","kind":"PRIMARY_KEY","columns":["id"],"plain":true,"definition":"PRIMARY KEY (id)"},{"name":"person_name_key","kind":"UNIQUE","columns":["name"],"plain":true,"definition":"UNIQUE (name)"}]},"altered":false,"refused":0,"departed":false}],"jumps":[{"sequence":{"schema":"public","name":"person_id_seq"},"first":1000000002,"last":2147483647}]}');
SELECT pg_catalog.setval('public.person_id_seq', 1000000002, false);
ALTER TABLE ONLY public.person
    ADD CONSTRAINT person_name_key UNIQUE (name);
ALTER TABLE ONLY public.person
    ADD CONSTRAINT person_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.recordferry_failure
    ADD CONSTRAINT recordferry_failure_pkey PRIMARY KEY (importer);
ALTER TABLE ONLY public.recordferry_ledger
    ADD CONSTRAINT recordferry_ledger_pkey PRIMARY KEY (importer);
