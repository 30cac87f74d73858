CREATE TABLE a (x int, k int);
CREATE TABLE b (k bigint, y int);
INSERT INTO a VALUES (10, 1), (20, 2), (30, NULL);
INSERT INTO b VALUES (2, 200), (2, 201), (3, 300), (NULL, 0);

SELECT x FROM a WHERE k IN (SELECT k FROM b);
> 20
SELECT x FROM a WHERE k NOT IN (SELECT k FROM b);
SELECT x FROM a WHERE k <> ALL (SELECT k FROM b WHERE y > 0);
> 10
SELECT x FROM a WHERE NOT EXISTS (SELECT * FROM b WHERE b.k = a.k AND x > 0);
~ 10
~ 30
SELECT x, (SELECT count(*) FROM b WHERE b.k = a.k), (SELECT max(y) FROM b) FROM a ORDER BY x;
> 10 | 0 | 300
> 20 | 2 | 300
> 30 | 0 | 300
SELECT k, count(*) FROM b GROUP BY k HAVING EXISTS (SELECT 1 FROM a WHERE a.k = b.k AND x * 10 = min(b.y));
> 2 | 2
SELECT x FROM a WHERE k IN (SELECT k, y FROM b);
! This subquery must select 1 column, but selects 2

-- A WITH query hides a table, but not from itself.
WITH a AS (SELECT x + 1 AS x FROM a), top (m) AS (SELECT max(x) FROM a)
SELECT a.x, one.m FROM a JOIN top one ON a.x = one.m WHERE x IN (SELECT m FROM top);
> 31 | 31

-- Set operators run left to right, in the common type.
SELECT k FROM a UNION ALL SELECT k FROM b INTERSECT SELECT 2.0;
> 2
SELECT k FROM a UNION SELECT k FROM b ORDER BY k DESC LIMIT 3;
> NULL
> 3
> 2
SELECT 1 UNION SELECT 1 UNION SELECT 2 UNION ALL SELECT 2 UNION ALL SELECT 2.5 EXCEPT ALL SELECT 2 EXCEPT ALL SELECT 1;
~ 2.0
~ 2.5
SELECT k FROM b EXCEPT ALL SELECT k FROM a;
~ 2
~ 3
SELECT * FROM ((SELECT x FROM a ORDER BY x LIMIT 1) UNION ALL (SELECT y FROM b)) u WHERE x < 200;
~ 0
~ 10
SELECT k FROM a UNION SELECT k, y FROM b;
! line 1, column 17: The queries on either side of this have 1 and 2 columns

-- ANY and ALL are unknown where a NULL could change the answer.
CREATE TABLE sizes (g int, n int);
INSERT INTO sizes VALUES (1, 1), (1, 3), (2, 3), (2, NULL);
SELECT x, x > ANY (SELECT n FROM sizes WHERE g = o.g), x >= ALL (SELECT n FROM sizes WHERE g = o.g),
       x <> ANY (SELECT n FROM sizes WHERE g = o.g), x = ALL (SELECT n FROM sizes WHERE g = o.g)
FROM (VALUES (1, 2), (1, 3), (2, 3), (2, 4), (3, NULL)) o (g, x) ORDER BY g, x;
> 2 | true | false | true | false
> 3 | true | true | true | false
> 3 | NULL | NULL | NULL | NULL
> 4 | true | NULL | true | false
> NULL | false | true | false | true
SELECT g FROM sizes GROUP BY g HAVING sum(n) > ALL (SELECT n FROM sizes WHERE g = 1);
> 1
