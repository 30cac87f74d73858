CREATE TABLE shop.stock (id string, name string, amount int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:name,f:amount#b');
INSERT INTO shop.stock VALUES ('a', 'apple', 1), ('b', 'bean', NULL), ('c', 'corn', 3);
-- A query builds the mirror.
SELECT sum(amount) FROM shop.stock;

CREATE TABLE sales (item string, amount int) PARTITIONED BY (day date, region string);
INSERT INTO sales PARTITION (day = '2024-01-01', region = 'north') VALUES ('apple', 1), ('fig', 2);
INSERT INTO sales PARTITION (day = '2024-01-01', region = 'north') VALUES ('pear', 3);
INSERT INTO sales PARTITION (day, region)
VALUES ('bean', 4, '2024-01-02', 'south'), ('corn', 5, '2024-01-02', NULL);

CREATE TABLE kinds (
  t tinyint COMMENT 'The smallest', s smallint, i int, b bigint, f float, d double,
  narrow decimal(9,2), wide decimal(38,10), txt string, v varchar(5), c char(3), raw binary,
  flag boolean, day date, moment timestamp)
COMMENT 'One of each' TBLPROPERTIES ('team' = 'sales');
INSERT INTO kinds VALUES
  (-128, 32767, -7, 9223372036854775807, 1.5, -0.25, 1234567.89,
   1234567890123456789012345678.0123456789, 'a text that is long, über', 'abcde', 'xyz',
   cast('bytes' AS binary), true, '1969-12-31', '2024-02-29 23:59:59.123456789');
INSERT INTO kinds (i) VALUES (0);

CREATE TABLE quoted (name string, amount int)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
WITH SERDEPROPERTIES ('separatorChar' = ';', 'quoteChar' = "'")
TBLPROPERTIES ('skip.header.line.count' = '1');
INSERT INTO quoted VALUES ('one;two', 12);

CREATE TABLE piped (name string, amount int)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' NULL DEFINED AS 'none';

-- Small segments are kept in the store. These two tables are large enough to have files.
CREATE TABLE digits (d int);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE numbers AS
SELECT n, concat(n, ' is a number that takes up room, as does ', n * n) AS words
FROM (SELECT a.d * 100 + b.d * 10 + c.d AS n FROM digits a, digits b, digits c) t;
DROP TABLE digits;
CREATE TABLE mapped_numbers (n int, words string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:words');
INSERT INTO mapped_numbers SELECT * FROM numbers;
SELECT max(words) FROM mapped_numbers;
