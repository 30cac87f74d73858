CREATE TABLE plain (k string, v int);
CREATE TABLE live (k string, v int) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
  WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v');
INSERT INTO plain VALUES ('a', 1), ('b', 2);
INSERT INTO live VALUES ('a', 1), ('b', 2);
SET colonnade.repeatable.read=maybe;
! must be true or false
SET colonnade.repeatable.read=true;
SELECT p.v + l.v FROM plain p JOIN live l ON p.k = l.k WHERE l.k = 'a';
> 2
INSERT INTO plain VALUES ('c', 4);
INSERT INTO live VALUES ('b', 20), ('c', 40);
SELECT sum(v) FROM plain;
> 3
SELECT v FROM live WHERE k IN ('b', 'c');
> 2
UPDATE live SET v = v + 1;
! must read the present rows
SET colonnade.repeatable.read=true;
SELECT sum(v) FROM live;
> 61
SET colonnade.repeatable.read=false;
DELETE FROM plain WHERE k = 'a';
SELECT sum(v) FROM plain;
> 6
