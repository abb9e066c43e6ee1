CREATE TABLE customer (
  id integer PRIMARY KEY,
  name varchar(100) NOT NULL,
  city varchar(100),
  password_hash varchar(100)
);
INSERT INTO customer VALUES (1, 'Ada', NULL, 'not-for-history');
