CREATE TABLE flights (id string, carrier string, late int, at bigint)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,dims:carrier,measures:late,:timestamp')
TBLPROPERTIES ('hbase.table.name' = 'Wide');
SELECT count(*), max(row) FROM cells('Wide');
> 0 | NULL
INSERT INTO flights VALUES ('1', 'AA', 5, 100), ('2', 'UA', NULL, 200), ('3', 'AA', 30, 300);

SELECT * FROM cells('Wide') WHERE row < '3';
> 1 | dims | carrier | 100 | AA
> 1 | measures | late | 100 | 5
> 2 | dims | carrier | 200 | UA
SELECT cells.qualifier, count(*), max(timestamp) FROM cells('default:wide') GROUP BY qualifier;
~ carrier | 3 | 300
~ late | 2 | 300
SELECT carrier, sum(c.value) FROM flights JOIN cells('Wide', 1) c ON id = c.row
WHERE family = 'measures' GROUP BY carrier;
> AA | 35.0
SELECT id FROM flights WHERE id NOT IN (SELECT row FROM cells('Wide') WHERE qualifier = 'late');
> 2
SELECT * FROM cells('Wide') WHERE family = 'none';
CREATE TABLE copy AS SELECT row, value FROM cells('Wide') WHERE family = 'dims';
SELECT count(*) FROM copy;
> 3

SELECT * FROM cells('flights');
! line 1, column 21: There is no wide table 'flights' in database 'default'. The table of that name maps 'Wide'
SELECT * FROM cells(wide);
! cells takes a wide table's name in quotes
SELECT * FROM cells(NULL);
! cells takes a wide table's name in quotes
SELECT * FROM cells('Wide', 0);
! The number of versions is an integer from 1

-- Declaring history.
SELECT * FROM flights FOR SYSTEM_TIME AS OF '2023-01-01';
! Table 'flights' keeps no history
ALTER TABLE flights SET TBLPROPERTIES ('colonnade.history.seconds' = '1 day');
! is a whole number
ALTER TABLE copy SET TBLPROPERTIES ('colonnade.history.seconds' = '60');
! Only a table that maps a wide table
ALTER TABLE flights SET TBLPROPERTIES ('colonnade.history.seconds' = '60');
SELECT * FROM flights FOR SYSTEM_TIME AS OF 1700000000;
! AS OF takes a time in UTC
SELECT * FROM flights f FOR SYSTEM_TIME AS OF 'yesterday';
! AS OF takes a time in UTC
SELECT * FROM flights FOR SYSTEM_TIME AS OF DATE '0001-01-01';
! history
SELECT * FROM copy FOR SYSTEM_TIME AS OF '2023-01-01';
! no other keeps history
WITH flights AS (SELECT 1) SELECT * FROM flights FOR SYSTEM_TIME AS OF '2023-01-01';
! no other keeps history
SELECT * FROM cells('Wide') FOR SYSTEM_TIME AS OF '2023-01-01';
! no other keeps history
