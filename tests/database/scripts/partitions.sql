CREATE TABLE t (n int) PARTITIONED BY (day date, hour int);
ALTER TABLE t ADD PARTITION (day = '2024-01-01', hour = 9) PARTITION (day = '2024-01-01', hour = 10);
ALTER TABLE t ADD PARTITION (day = '2024-01-01', hour = '09');
! already has the partition day=2024-01-01/hour=9
ALTER TABLE t ADD IF NOT EXISTS PARTITION (day = '2024-01-01', hour = 9);
ALTER TABLE t ADD PARTITION (day = '2024-01-01');
! gives every value
INSERT INTO t VALUES (1, '2024-01-01', 9), (2, '2024-01-02', 1), (3, '2024-01-02', NULL), (4, '2024-01-03', 1);
SHOW PARTITIONS t WHERE day < '2024-01-03' ORDER BY hour DESC LIMIT 3;
> day=2024-01-02/hour=__HIVE_DEFAULT_PARTITION__
> day=2024-01-01/hour=10
> day=2024-01-01/hour=9
ALTER TABLE t PARTITION (day = '2024-01-01', hour = 9) RENAME TO PARTITION (day = '2024-01-01', hour = 10);
! would have the partition day=2024-01-01/hour=10 twice
ALTER TABLE t PARTITION (day = '2024-01-01', hour = 9) RENAME TO PARTITION (day = '2023-12-31', hour = 0);

CREATE TABLE archive LIKE t;
ALTER TABLE archive EXCHANGE PARTITION (day = '2024-01-02') WITH TABLE t;
SELECT * FROM archive;
~ 2 | 2024-01-02 | 1
~ 3 | 2024-01-02 | NULL
SELECT * FROM t;
~ 1 | 2023-12-31 | 0
~ 4 | 2024-01-03 | 1

ALTER TABLE t DROP PARTITION (day > '2023-12-31', hour != 1), PARTITION (hour = 5);
ALTER TABLE t DROP PARTITION (hour = 5);
* no such partition
ALTER TABLE archive DROP PARTITION (hour = '__HIVE_DEFAULT_PARTITION__');
SELECT n FROM archive;
> 2
TRUNCATE TABLE t;
SELECT count(*) FROM t;
> 0
SHOW PARTITIONS t;
> day=2023-12-31/hour=0
> day=2024-01-03/hour=1

-- NaN equals nothing, and so cannot name a partition.
CREATE TABLE by_double (n int) PARTITIONED BY (p double);
INSERT INTO by_double VALUES (1, 1.0), (2, cast('NaN' AS double));
! cannot be NaN
ALTER TABLE by_double ADD PARTITION (p = 'NaN');
! cannot be NaN
CREATE TABLE by_text PARTITIONED BY (p) AS SELECT 1 AS n, 'NaN' AS p;
ALTER TABLE by_text PARTITION COLUMN (p double);
! cannot be NaN
