-- The main job: map a wide table, fill it from a file, upsert, and query.
ADD JAR /usr/lib/hive/lib/hive-hbase-handler.jar;
SET hive.exec.dynamic.partition.mode=nonstrict;
CREATE TABLE staged (key string, year string, carrier string, orig string, late string, distance string)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${scripts}/flights.csv' INTO TABLE staged;
CREATE EXTERNAL TABLE delays (key string, year string, carrier string, orig string, late string, distance string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES
("hbase.columns.mapping" = ":key,dims:year,dims:carrier,dims:orig,measures:late,measures:distance")
TBLPROPERTIES ("hbase.table.name" = "flight_delays");
* There was no wide table 'flight_delays'
insert into table delays select * from staged;
select count(*), min(cast(key as bigint)) as min_key, max(cast(key as bigint)) as max_key from delays;
> 4 | 1 | 10

-- A NULL keeps the old cell, the later of two rows wins, and OVERWRITE deletes nothing.
INSERT OVERWRITE TABLE delays (key, late) VALUES (2, 5), (11, 0), (2, 999);
select * from delays where key = '2';
> 2 | 2008 | OO | ORD | 999 | 475
SELECT carrier, count(*), sum(late), max(cast(distance AS int)) FROM delays GROUP BY carrier SORT BY carrier;
> OO | 2 | 999.0 | 475
> WN | 2 | 0.0 | 283
> NULL | 1 | 0.0 | NULL

-- A failed statement changes nothing.
INSERT INTO delays (key, late) VALUES ('12', '1'), (NULL, '1');
! key
SELECT count(*) FROM delays;
> 5

SELECT * FROM flight_delays;
! To query the wide table of that name, map it
LOAD DATA INPATH 'hdfs://cluster/flights' INTO TABLE staged;
! line 1, column 18: hdfs:// is not supported
CREATE TABLE typed (key int, year int, carrier string, orig string, late int) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${scripts}/flights.csv' OVERWRITE INTO TABLE typed;
* 1 field did not parse and became NULL
SELECT key FROM typed WHERE late IS NULL;
> 10
