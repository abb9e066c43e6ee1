database: shop
select: SELECT id, email FROM customer WHERE email_domain IS NULL
processor: example.EmailDomain
key: id
maxRowsPerSecond: 5000
