database: shop
select: SELECT id FROM customer WHERE full_name IS NULL
execute: |
  UPDATE customer SET full_name = CONCAT_WS(' ', first_name, last_name)
  WHERE id = :id AND full_name IS NULL
key: id
