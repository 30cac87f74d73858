CREATE TABLE t (a int, b string) PARTITIONED BY (p string);
INSERT INTO t VALUES (1, '10', '01'), (2, 'x', '2');
ALTER TABLE t ADD COLUMNS (c double COMMENT 'new') CASCADE;
INSERT INTO t VALUES (3, '30', 0.5, '01');
ALTER TABLE t CHANGE a id bigint;
ALTER TABLE t RENAME TO u;
SELECT * FROM u;
~ 1 | 10 | NULL | 01
~ 2 | x | NULL | 2
~ 3 | 30 | 0.5 | 01
SELECT id FROM u WHERE c IS NULL AND p = '2';
> 2
SELECT * FROM t;
! There is no table 't'
ALTER TABLE u ADD COLUMNS (p int);
! two columns named 'p'

-- A change of type loses no value unless it is told to.
ALTER TABLE u CHANGE b b int;
! Column 'b' would be int, which cannot hold the stored value 'x'
SET hive.metastore.disallow.incompatible.col.type.changes=false;
ALTER TABLE u CHANGE b b int;
RESET;
ALTER TABLE u PARTITION COLUMN (p int);
SELECT id, b + 1, p FROM u;
~ 1 | 11 | 1
~ 2 | NULL | 2
~ 3 | 31 | 1

-- Values keep their positions, unless the table is Parquet.
ALTER TABLE u CHANGE b b int FIRST;
* no stored value has
ALTER TABLE u REPLACE COLUMNS (b int, id string);
ALTER TABLE u ADD COLUMNS (c string);
SELECT b, id, c FROM u WHERE b = 3;
> 3 | 30 | NULL
ALTER TABLE u DROP COLUMN b;
SELECT * FROM u WHERE id = '30';
> 30 | NULL | 1
CREATE TABLE by_name STORED AS PARQUET AS SELECT 1 AS a, 'x' AS b;
ALTER TABLE by_name REPLACE COLUMNS (b string, c int, a int);
SELECT * FROM by_name;
> x | NULL | 1

ALTER TABLE u SET TBLPROPERTIES ('comment' = 'mine', 'k' = 'v', 'gone' = '');
ALTER TABLE u UNSET TBLPROPERTIES ('gone');
ALTER TABLE u UNSET TBLPROPERTIES ('gone');
! has no property 'gone'
ALTER TABLE u SET SERDEPROPERTIES ('field.delim' = ',');
ALTER TABLE u SET FILEFORMAT ORC;
ALTER TABLE u CLUSTERED BY (id) INTO 2 BUCKETS;
ALTER TABLE u COMPACT 'major' AND WAIT;
SHOW TBLPROPERTIES u;
> comment | mine
> k | v
SHOW TBLPROPERTIES u ('k');
> v
DESCRIBE FORMATTED u;
> # col_name | data_type | comment
> id | string |
> c | string |
>  | NULL | NULL
> # Partition Information | NULL | NULL
> # col_name | data_type | comment
> p | int |
>  | NULL | NULL
> # Detailed Table Information | NULL | NULL
> Database: | default | NULL
> Table: | u | NULL
> Table Type: | MANAGED_TABLE | NULL
> Stored As: | orc | NULL
> Table Parameters: | NULL | NULL
>  | comment | mine
>  | k | v
> Storage Desc Params: | NULL | NULL
>  | field.delim | ,

-- A mapped table keeps its cells.
CREATE TABLE m (k string, a string) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:a');
INSERT INTO m VALUES ('r', '05');
SELECT * FROM m;
> r | 05
ALTER TABLE m RENAME TO n;
ALTER TABLE n CHANGE a number int;
ALTER TABLE n ADD COLUMNS (b string);
! Add WITH SERDEPROPERTIES
ALTER TABLE n ADD COLUMNS (b string) WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:a,g:b');
! 'g'
ALTER TABLE n ADD COLUMNS (b string) WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:a,f:b');
UPDATE n SET b = 'new';
SELECT * FROM n;
> r | 5 | new
