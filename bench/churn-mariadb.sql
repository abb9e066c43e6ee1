-- churn.sql for MariaDB: about 1% of the rows. SET @round first; each round picks other rows.
CREATE TEMPORARY TABLE picked (id bigint PRIMARY KEY)
SELECT seq AS id FROM seq_1_to_1000000000 WHERE seq <= (SELECT MAX(id) FROM orders) AND CONV(LEFT(MD5(CONCAT(seq, '-', @round)), 8), 16, 10) % 100 = 0;
SET @last = (SELECT MAX(id) FROM orders);

UPDATE picked STRAIGHT_JOIN customers USING (id) SET name = CONCAT(name, '.'), settings = JSON_SET(settings, '$.visits', @round);
UPDATE picked STRAIGHT_JOIN products USING (id) SET price = price + 1, updated_at = NOW(6);
UPDATE picked STRAIGHT_JOIN orders USING (id) SET status = CONCAT('round ', @round), updated_at = NOW(6);
UPDATE picked STRAIGHT_JOIN order_items ON order_id = id SET quantity = quantity + 1 WHERE id % 5 < 3;

INSERT INTO orders (customer_id, status, total, address, gift, placed_at, updated_at)
SELECT customer_id, 'new', total, address, gift, NOW(6), NOW(6) FROM picked STRAIGHT_JOIN orders USING (id) WHERE id % 5 = 3;
INSERT INTO order_items SELECT id, seq, 1 + id % 100, 1, 9.99, NULL FROM orders, seq_1_to_2 WHERE id > @last;

BEGIN;
DELETE order_items FROM picked STRAIGHT_JOIN order_items ON order_id = id WHERE id % 10 = 4;
DELETE orders FROM picked STRAIGHT_JOIN orders USING (id) WHERE id % 10 = 4;
COMMIT;
