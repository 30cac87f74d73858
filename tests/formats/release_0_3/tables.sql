CREATE TABLE stock (id string, amount int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:amount')
TBLPROPERTIES ('colonnade.history.seconds' = '3000000000');
INSERT INTO stock VALUES ('a', 1), ('b', 2), ('c', 3);
-- A query builds the mirror.
SELECT sum(amount) FROM stock;

CREATE TABLE sales (item string NOT NULL, sizes array<int>) PARTITIONED BY (day date);
INSERT INTO sales PARTITION (day = '2024-01-01') SELECT 'apple', array(1, 2);
INSERT INTO sales PARTITION (day = '2024-01-02') SELECT 'fig', array(3);
ALTER TABLE sales ADD COLUMNS (note string);
CREATE VIEW figs AS SELECT item, day FROM sales WHERE item = 'fig';

-- Small segments are kept in the store. These two tables are large enough to have files.
CREATE TEMPORARY TABLE digits AS SELECT explode(array(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)) AS d;
CREATE TABLE numbers TBLPROPERTIES ('colonnade.index.columns' = 'n') AS
SELECT n, concat(n, ' is a number that takes up room, as does ', n * n) AS words
FROM (SELECT a.d * 100 + b.d * 10 + c.d AS n FROM digits a, digits b, digits c) t;
CREATE TABLE mapped_numbers (n int, words string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:words');
INSERT INTO mapped_numbers SELECT * FROM numbers;
SELECT max(words) FROM mapped_numbers;
-- Each leaves a mask.
DELETE FROM numbers WHERE n >= 990;
DELETE FROM mapped_numbers WHERE n >= 990;

CREATE EXTERNAL TABLE logs (line string) PARTITIONED BY (day int) LOCATION 'db/warehouse/logs';
INSERT INTO logs PARTITION (day = 1) VALUES ('started');
