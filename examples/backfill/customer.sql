CREATE TABLE customer (
  id INT PRIMARY KEY,
  first_name VARCHAR(50),
  last_name VARCHAR(50),
  email VARCHAR(100) NOT NULL,
  full_name VARCHAR(101),
  email_domain VARCHAR(100)
);
INSERT INTO customer (id, first_name, last_name, email) VALUES
  (1, 'First', 'Customer', 'one@Example.com'),
  (2, 'Second', 'Customer', 'two@example.org');
