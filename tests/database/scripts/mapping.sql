CREATE TABLE t (k struct<day:string,n:int>, l array<string>, m map<int,int>, p map<string,array<int>>)
ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '~'
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:l,n:#b:s,f:p_.*');
INSERT INTO t SELECT named_struct('day', 'mon', 'n', 1), array('a', 'b'), map(1094861636, 7), map('p_x', array(1, 2));
SELECT * FROM t WHERE k.day = 'mon';
> {"day":"mon","n":1} | ["a","b"] | {1094861636:7} | {"p_x":[1,2]}
SELECT row, family, qualifier, translate(value, '\004', '+') FROM cells('t');
> mon~1 | f | l | a~b
> mon~1 | f | p_x | 1+2
> mon~1 | n | ABCD | 7

INSERT INTO t (k, m) SELECT named_struct('day', 'mon', 'n', 1), map(2, 8, 1094861636, NULL);
SELECT m FROM t;
> {2:8,1094861636:7}
INSERT INTO t (k, p) SELECT named_struct('day', 'tue', 'n', 1), map('other', array(1));
! lacks the prefix
INSERT INTO t (k, l) SELECT named_struct('day', 'a~b', 'n', 1), array('a');
! would not read back
INSERT INTO t (k, m) SELECT named_struct('day', 'tue', 'n', 1), map(1, NULL);
! has only NULLs

CREATE TABLE bad (k string, v string) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:');
! must be a MAP
CREATE TABLE bad (k string, v map<int,int>) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:#b');
! two storage types
CREATE TABLE bad (k struct<a:int>, v int) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v', 'hbase.composite.key.factory' = 'x.Y');
! hbase.composite.key.factory is not supported

CREATE TABLE stamped (k string, v int, ms bigint) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v,:timestamp');
INSERT INTO stamped VALUES ('a', 1, 10), ('b', 2, 20), ('c', 3, 30);
SELECT row FROM cells('stamped') WHERE `timestamp` > 10 AND `timestamp` <= 30;
> b
> c
