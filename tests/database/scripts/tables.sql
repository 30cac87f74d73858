CREATE DATABASE sales;
CREATE DATABASE IF NOT EXISTS Sales;
SHOW DATABASES;
> default
> sales
USE sale;
! There is no database 'sale'. Did you mean 'sales'?
USE sales;

CREATE TABLE Orders (id int COMMENT 'the key', price decimal(6,2)) PARTITIONED BY (day date, shop string)
CLUSTERED BY (id) SORTED BY (id DESC) INTO 4 BUCKETS STORED AS ORC;
CREATE TABLE orders (a int);
! line 1, column 14: Table 'orders' already exists
CREATE TABLE twice (a int) PARTITIONED BY (A string);
! two columns named 'a'
DESCRIBE orders;
> id | int | the key
> price | decimal(6,2) |
> day | date |
> shop | string |
>  | NULL | NULL
> # Partition Information | NULL | NULL
> # col_name | data_type | comment
> day | date |
> shop | string |
SHOW COLUMNS IN orders LIKE 'p*|%y';
> price
> day
SHOW FUNCTIONS LIKE 'upp*';
> upper

-- Static, mixed and dynamic partitions.
INSERT INTO orders PARTITION (shop = 'a/b', day = '2024-01-01') VALUES (1, 9.999), ('x', 12345);
INSERT INTO orders PARTITION (day = '2024-01-02', shop) VALUES (3, 1, 'c'), (4, 2, ''), (5, 3, NULL);
INSERT INTO orders (shop, day, id) SELECT 'c', '2024-01-02', 6;
SHOW PARTITIONS orders;
> day=2024-01-01/shop=a%2Fb
> day=2024-01-02/shop=__HIVE_DEFAULT_PARTITION__
> day=2024-01-02/shop=c
SELECT id, price FROM orders WHERE day = '2024-01-01' OR id = 6;
~ 1 | 10.00
~ NULL | NULL
~ 6 | NULL
FROM orders INSERT OVERWRITE TABLE orders PARTITION (day, shop) SELECT id + 10, price, day, shop WHERE id = 3;
INSERT OVERWRITE TABLE orders PARTITION (day = '2024-01-02', shop = 'c') IF NOT EXISTS VALUES (0, 0);
SELECT id FROM orders WHERE day > '2024-01-01';
~ 4
~ 5
~ 13
INSERT INTO orders PARTITION (day = 'soon', shop = 'c') VALUES (0, 0);
! line 1, column 37: Partition column 'day' is date, which 'soon' is not
INSERT INTO orders VALUES (1, 2);
! Each row has 2 values, but table 'orders' needs 4: id, price, day, shop

CREATE TABLE totals PARTITIONED BY (shop) AS SELECT shop, sum(id), count(*) AS n FROM orders WHERE id > 5 GROUP BY shop;
SELECT `_c1`, n, * FROM totals;
> 13 | 1 | 13 | 1 | c
CREATE TABLE untyped AS SELECT NULL AS a;
! Column 'a' has no type
CREATE TABLE default.copy LIKE totals;
WITH w AS (SELECT * FROM totals) INSERT INTO default.copy SELECT * FROM w;
SHOW PARTITIONS default.copy;
> shop=c
TRUNCATE TABLE orders PARTITION (shop = 'c');
SELECT count(*) FROM orders;
> 4
SHOW TABLES;
> orders
> totals
SELECT * FROM order_s;
! There is no table 'order_s' in database 'sales'. Did you mean 'orders'?

DROP TABLE totals;
DROP TABLE totals;
* There is no table 'totals' to drop
USE default;
DROP DATABASE sales;
! sales
DROP DATABASE sales CASCADE;
SHOW DATABASES;
> default
