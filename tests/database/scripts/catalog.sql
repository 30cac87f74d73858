CREATE DATABASE shop COMMENT 'for sale' WITH DBPROPERTIES ('a' = '1');
ALTER DATABASE shop SET DBPROPERTIES ('b' = '2');
DESCRIBE DATABASE EXTENDED shop;
> shop | for sale |  |  |  |  | {a=1, b=2}
SHOW CREATE DATABASE shop;
> CREATE DATABASE `shop`
> COMMENT 'for sale'
> WITH DBPROPERTIES (
>   'a'='1',
>   'b'='2')

-- Views.
CREATE TABLE t AS SELECT 1 AS a, 'x' AS b;
CREATE VIEW shop.v (n COMMENT 'a number', s) AS SELECT * FROM t -- all of it
;
ALTER TABLE t ADD COLUMNS (c int);
USE shop;
SELECT * FROM v;
> 1 | x
SHOW CREATE TABLE v;
> USE `default`;
> CREATE VIEW `shop`.`v` (
>   `n` COMMENT 'a number',
>   `s`)
> AS SELECT `a`, `b` FROM (SELECT * FROM t) original
CREATE VIEW w AS SELECT n + 1 FROM v;
CREATE VIEW w AS SELECT 1;
! View 'w' already exists
ALTER VIEW v AS SELECT * FROM w;
! would be defined through itself
CREATE OR REPLACE VIEW v AS SELECT 5 AS n;
ALTER VIEW w RENAME TO next;
SELECT * FROM next;
> 6
CREATE MATERIALIZED VIEW total AS SELECT sum(a) AS a FROM default.t;
* never stale
INSERT INTO default.t (a) VALUES (2);
ALTER MATERIALIZED VIEW total REBUILD;
SELECT * FROM total;
> 3
SHOW VIEWS;
> next
> v
INSERT INTO v VALUES (1);
! 'v' is a view
DROP TABLE v;
! Use DROP VIEW
CREATE OR REPLACE VIEW default.t AS SELECT 1;
! A table named 't' already exists
USE default;

-- A temporary table hides a permanent one, but not from views.
CREATE TEMPORARY TABLE t AS SELECT 10 AS a;
UPDATE t SET a = a + 1;
SELECT t.a, total.a FROM t, shop.total;
> 11 | 3
ALTER TABLE t RENAME TO mine;
SHOW TABLES;
> mine
> t
CREATE VIEW v AS SELECT * FROM mine;
! A view cannot use the temporary table
DROP TABLE mine;
SELECT count(*) FROM t;
> 2

CREATE TEMPORARY MACRO twice(x int) x * 2;
SELECT twice('4');
> 8
CREATE TEMPORARY MACRO abs(x int) x;
! built-in
CREATE TEMPORARY MACRO loose(x int) x + y;
! There is no column 'y'
CREATE TABLE checked (a int CHECK (twice(a) > 0));
! twice
DESCRIBE FUNCTION twice;
> twice(x int) - A temporary macro
DROP TEMPORARY MACRO twice;
SELECT twice(1);
! twice
