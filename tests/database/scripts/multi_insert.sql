CREATE TABLE source (n int);
INSERT INTO source VALUES (1), (2), (3);
CREATE TABLE odd (n int NOT NULL);
CREATE TABLE parts (n int) PARTITIONED BY (p int);
CREATE TABLE wide (k int, n int) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n');

-- Every branch reads the rows from before the statement.
FROM source s
INSERT OVERWRITE TABLE source SELECT n * 10
INSERT INTO odd SELECT n WHERE n % 2 = 1
INSERT INTO wide SELECT count(*), sum(s.n);
SELECT * FROM source;
~ 10
~ 20
~ 30
SELECT * FROM odd;
~ 1
~ 3
SELECT * FROM wide;
> 3 | 6

-- One branch does not overwrite another's rows.
INSERT INTO parts VALUES (0, 1), (0, 5);
WITH w AS (SELECT n FROM odd) FROM w
INSERT INTO parts PARTITION (p = 1) SELECT -n WHERE n = 3
INSERT OVERWRITE TABLE parts PARTITION (p) SELECT n, n;
SELECT * FROM parts;
~ -3 | 1
~ 1 | 1
~ 3 | 3
~ 0 | 5

-- A failure in the last branch leaves every table as it was.
FROM source
INSERT OVERWRITE TABLE parts PARTITION (p = 5) SELECT n
INSERT INTO wide SELECT n, n
INSERT INTO odd SELECT if(n = 30, NULL, n);
! breaks CONSTRAINT `nn_1` NOT NULL of table 'odd'
SELECT (SELECT sum(n) FROM parts), (SELECT count(*) FROM wide), (SELECT count(*) FROM odd);
> 1 | 1 | 2

-- Random values are drawn once for all the branches.
CREATE TABLE first (r double);
CREATE TABLE second (r double);
FROM (SELECT rand() AS r, NULL AS nothing FROM source) s
INSERT INTO first SELECT s.r
INSERT INTO second SELECT r WHERE nothing IS NULL;
SELECT count(*) FROM first JOIN second USING (r);
> 3
FROM source JOIN odd ON rand() < 0.5 INSERT INTO first SELECT 1 INSERT INTO second SELECT 2;
! Put the join in a subquery
