CREATE TEMPORARY TABLE digits AS SELECT explode(array(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)) AS d;
CREATE TABLE visits PARTITIONED BY (day) AS
SELECT n, n % 50 AS day FROM (SELECT a.d * 10 + b.d AS n FROM digits a, digits b) t;
-- The shared segment gets a mask, and lacks a column.
ALTER TABLE visits DROP PARTITION (day = 0);
TRUNCATE visits PARTITION (day = 1);
ALTER TABLE visits ADD COLUMNS (note string);
-- This partition then has rows in both kinds of segment.
INSERT INTO visits VALUES (100, 'own', 2);
