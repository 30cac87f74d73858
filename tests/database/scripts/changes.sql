-- UPDATE, DELETE and MERGE on a managed table.
CREATE TABLE stock (id int, item string, n int DEFAULT 7) PARTITIONED BY (shop string);
INSERT INTO stock VALUES (1, 'nail', 10, 'a'), (2, 'bolt', 20, 'a'), (3, 'nut', NULL, 'b');
UPDATE stock SET n = n + id, item = upper(item) WHERE n < 20;
UPDATE stock s SET s.n = DEFAULT, shop = 'c' WHERE s.n IS NULL;
SELECT * FROM stock;
~ 1 | NAIL | 11 | a
~ 2 | bolt | 20 | a
~ 3 | nut | 7 | c
UPDATE stock SET id = n, n = id WHERE id = (SELECT max(id) FROM stock);
DELETE FROM stock WHERE id IN (SELECT id - 1 FROM stock);
SELECT id, n FROM stock;
~ 2 | 20
~ 7 | 3
UPDATE stock SET n = 1, n = 2;
! Column 'n' is given two values
UPDATE stock SET count = 1;
! Table 'stock' has no column 'count'

CREATE TABLE news (id int, n int);
INSERT INTO news VALUES (2, 0), (7, 5), (8, 6), (9, NULL);
MERGE INTO stock AS t USING news s ON t.id = s.id
WHEN MATCHED AND s.n = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET n = t.n + s.n
WHEN NOT MATCHED AND s.n > 0 THEN INSERT VALUES (s.id, 'new', s.n, 'a')
WHEN NOT MATCHED THEN INSERT (id, shop) VALUES (s.id, '');
SELECT * FROM stock;
~ 7 | nut | 8 | c
~ 8 | new | 6 | a
~ 9 | NULL | 7 | NULL
MERGE INTO stock USING (SELECT 7 AS id UNION ALL SELECT 8 UNION ALL SELECT 8) s ON stock.id = s.id
WHEN MATCHED THEN DELETE;
! a row of 'stock' matches more than one row of the source
MERGE INTO stock USING news ON false WHEN MATCHED THEN DELETE WHEN MATCHED THEN UPDATE SET n = 1;
! No row reaches this WHEN
WITH twice AS (SELECT 7 AS id UNION ALL SELECT 7)
MERGE INTO stock USING twice ON stock.id = twice.id WHEN NOT MATCHED THEN INSERT (id) VALUES (0);
SELECT count(*) FROM stock;
> 3
DELETE FROM stock;
SELECT count(*) FROM stock;
> 0

-- On a mapped table, whose keys are not all spelt as their type prints them.
CREATE TABLE raw (k string, a string, hidden string, at bigint)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:a,f:hidden,:timestamp');
CREATE EXTERNAL TABLE typed (k int, a int, b int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:a,f:b') TBLPROPERTIES ('hbase.table.name' = 'raw');
INSERT INTO raw VALUES ('007', '1', 'x', NULL), ('7', '2', 'y', NULL), ('none', '3', 'z', NULL),
  ('9', '4', 'future', 4000000000000);
UPDATE typed SET a = a * 10, b = 1;
SELECT k, a, hidden FROM raw;
~ 007 | 10 | x
~ 7 | 20 | y
~ none | 30 | z
~ 9 | 40 | future
UPDATE typed SET a = NULL WHERE a = 10;
DELETE FROM typed WHERE k IS NULL OR k = 9;
SELECT row, qualifier, value FROM cells('raw');
> 007 | b | 1
> 007 | hidden | x
> 7 | a | 20
> 7 | b | 1
> 7 | hidden | y
UPDATE raw SET k = 'other';
! Column 'k' is the row's key or timestamp
MERGE INTO typed USING news ON typed.k = news.id AND typed.a IS NOT NULL
WHEN MATCHED THEN UPDATE SET b = news.n
WHEN NOT MATCHED AND news.n > 0 THEN INSERT VALUES (news.id, NULL, news.n);
SELECT * FROM typed;
~ 7 | NULL | 1
~ 7 | 20 | 5
~ 8 | NULL | 6
MERGE INTO typed USING news ON false WHEN NOT MATCHED THEN INSERT VALUES (news.id, NULL, news.n);
! The row with key "9" has only NULLs
DELETE FROM raw WHERE k = '007';
INSERT INTO raw VALUES ('9', '5', NULL, NULL);
SELECT k, a FROM raw;
~ 7 | 20
~ 9 | 5
TRUNCATE TABLE typed;
! add FORCE
TRUNCATE TABLE raw;
SELECT count(*) FROM typed;
> 0

-- Setting a map replaces all its cells, and no others.
CREATE TABLE tagged (k string, tags map<string,string>, other string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:t.*,f:other');
INSERT INTO tagged SELECT 'r', map('t1', 'a', 't2', 'b'), 'kept';
UPDATE tagged SET tags = map('t2', 'c', 't3', 'd');
SELECT * FROM tagged;
> r | {"t2":"c","t3":"d"} | kept
