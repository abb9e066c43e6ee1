-- shop.sql for MariaDB: the same tables, rows and indexes. SET @scale first.
SET @customers = ROUND(200000 * @scale), @products = ROUND(20000 * @scale), @orders = ROUND(800000 * @scale);
SET foreign_key_checks = 0, unique_checks = 0, sql_log_bin = 0, time_zone = '+00:00';

CREATE TABLE customers (
  id bigint AUTO_INCREMENT PRIMARY KEY, public_id char(36) NOT NULL, email varchar(100) NOT NULL, name varchar(100) NOT NULL,
  phone varchar(30), born date, settings json NOT NULL, updated_at datetime(6) NOT NULL);
CREATE TABLE products (
  id int AUTO_INCREMENT PRIMARY KEY, sku varchar(20) NOT NULL, description text NOT NULL, price decimal(10,2) NOT NULL,
  tags varchar(100) NOT NULL, updated_at datetime(6) NOT NULL);
CREATE TABLE orders (
  id bigint AUTO_INCREMENT PRIMARY KEY, customer_id bigint NOT NULL, status varchar(20) NOT NULL, total decimal(12,2) NOT NULL,
  address varchar(200) NOT NULL, gift boolean NOT NULL, placed_at datetime(6) NOT NULL, updated_at datetime(6) NOT NULL);
CREATE TABLE order_items (
  order_id bigint NOT NULL, line smallint NOT NULL, product_id int NOT NULL, quantity int NOT NULL, price decimal(10,2) NOT NULL,
  note varchar(200), PRIMARY KEY (order_id, line));

INSERT INTO customers
SELECT seq, INSERT(INSERT(INSERT(INSERT(MD5(CONCAT('c', seq)), 21, 0, '-'), 17, 0, '-'), 13, 0, '-'), 9, 0, '-'),
       CONCAT('user', seq, '@example.org'), CONCAT(LEFT(MD5(CONCAT('n', seq)), 7), ' ', LEFT(MD5(CONCAT('s', seq)), 9)),
       IF(seq % 5 > 0, CONCAT('+1-555-', LPAD(FLOOR(RAND(1) * 9999999), 7, '0')), NULL), '1950-01-01' + INTERVAL FLOOR(RAND(2) * 20000) DAY,
       JSON_OBJECT('locale', ELT(1 + seq % 4, 'en', 'de', 'fr', 'ja'), 'newsletter', seq % 3 = 0, 'visits', FLOOR(RAND(3) * 500)),
       '2026-01-01' + INTERVAL FLOOR(RAND(4) * 25920000000000) MICROSECOND
FROM seq_1_to_1000000000 WHERE seq <= @customers;

INSERT INTO products
SELECT p.seq, CONCAT('SKU-', p.seq), (SELECT GROUP_CONCAT(LEFT(MD5(CONCAT(p.seq, '-', w.seq)), 3 + w.seq % 6) SEPARATOR ' ') FROM seq_1_to_60 w),
       1 + ROUND(RAND(5) * 500, 2), CONCAT('t', p.seq % 50, ',t', p.seq % 7), '2026-01-01' + INTERVAL FLOOR(RAND(6) * 25920000000000) MICROSECOND
FROM seq_1_to_1000000000 p WHERE p.seq <= @products;

INSERT INTO orders
SELECT seq, 1 + FLOOR(RAND(7) * @customers), ELT(1 + seq % 4, 'new', 'paid', 'shipped', 'returned'), ROUND(RAND(8) * 2000, 2),
       CONCAT(seq % 999, ' ', LEFT(MD5(CONCAT('a', seq)), 10), ' Street\n', LEFT(MD5(CONCAT('t', seq % 900)), 8)), seq % 11 = 0,
       '2026-01-01' + INTERVAL FLOOR(RAND(9) * 25920000000000) MICROSECOND, '2026-01-01' + INTERVAL FLOOR(RAND(10) * 25920000000000) MICROSECOND
FROM seq_1_to_1000000000 WHERE seq <= @orders;

INSERT INTO order_items
SELECT seq DIV 3, 1 + seq % 3, 1 + FLOOR(RAND(11) * @products), 1 + FLOOR(RAND(12) * 5), 1 + ROUND(RAND(13) * 500, 2),
       IF(RAND(14) < 0.1, 'wrap as a "gift", please', NULL)
FROM seq_3_to_1000000000 WHERE seq < 3 * @orders + 3 AND (seq % 3 < 2 OR (seq DIV 3) % 2 = 1);

ALTER TABLE customers ADD UNIQUE (email);
ALTER TABLE products ADD UNIQUE (sku);
ALTER TABLE orders ADD INDEX (customer_id), ADD FOREIGN KEY (customer_id) REFERENCES customers (id);
ALTER TABLE order_items ADD INDEX (product_id),
  ADD FOREIGN KEY (order_id) REFERENCES orders (id), ADD FOREIGN KEY (product_id) REFERENCES products (id);
