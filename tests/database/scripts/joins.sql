CREATE TABLE a (x int, k int);
CREATE TABLE b (k string, y int);
INSERT INTO a VALUES (10, 1), (20, 2), (30, NULL);
INSERT INTO b VALUES ('2', 200), ('2', 201), ('3', 300);

SELECT x, y FROM a JOIN b ON a.k = b.k;
~ 20 | 200
~ 20 | 201
SELECT x, y FROM a, b WHERE a.k < b.k AND y > 200 AND x = 10;
~ 10 | 201
~ 10 | 300
SELECT * FROM a LEFT SEMI JOIN b ON a.k = b.k;
> 20 | 2
SELECT * FROM a JOIN a AS c USING (k) WHERE k = 1;
> 1 | 10 | 10
SELECT * FROM a JOIN a AS c USING (k) JOIN a AS d USING (k) WHERE k = 1;
> 1 | 10 | 10 | 10
SELECT * FROM a JOIN a AS c USING (k) JOIN (SELECT 10 x) d USING (x);
> 10 | 1 | 1
SELECT k, a.k, z FROM a FULL JOIN (SELECT 3 AS k, 'z' AS z) c USING (k) WHERE k > 1;
~ 2 | 2 | NULL
~ 3 | NULL | z
SELECT count(*) FROM a LEFT JOIN (a c JOIN b ON c.k = b.k) ON a.k = c.k;
> 4

-- A condition means something different in ON and in WHERE, on each side of each join.
SELECT x, y FROM a LEFT JOIN b ON a.k = b.k AND x = 10;
~ 10 | NULL
~ 20 | NULL
~ 30 | NULL
SELECT x, y FROM a LEFT OUTER JOIN b ON a.k = b.k AND y = 201 WHERE x < 30;
~ 10 | NULL
~ 20 | 201
SELECT x FROM a LEFT JOIN b ON a.k = b.k WHERE y IS NULL;
~ 10
~ 30
SELECT x, y FROM a RIGHT JOIN b ON a.k = b.k AND y = 200 WHERE x IS NULL;
~ NULL | 201
~ NULL | 300
SELECT count(*), count(x), count(y) FROM a FULL JOIN b ON a.k = b.k AND x = 10 AND y = 300;
> 6 | 3 | 3
SELECT x FROM a LEFT ANTI JOIN b ON a.k = b.k AND x = 10;
~ 10
~ 20
~ 30
SELECT count(*) FROM a LEFT JOIN b ON y = 0;
> 3
SELECT x FROM a LEFT JOIN (SELECT k, 1 AS one FROM b) c ON a.k = c.k WHERE one IS NULL;
~ 10
~ 30

-- Nor may a condition pass a LIMIT or an aggregate of everything.
SELECT * FROM (SELECT x FROM a ORDER BY x LIMIT 1) s WHERE x > 10;
SELECT * FROM (SELECT count(*) AS n FROM a) s WHERE 1 = 0;

SELECT k FROM a JOIN b ON x = y;
! line 1, column 8: Column 'k' is ambiguous. Write a.k or b.k
SELECT y FROM a LEFT SEMI JOIN b ON a.k = b.k;
! There is no column 'y'
SELECT 1 FROM a JOIN a;
! 'a' appears twice in FROM

-- A term of ON that reads one side unmatches that side's rows, and drops none that the join keeps.
CREATE TABLE one_sided (k int, v int);
INSERT INTO one_sided VALUES (1, 10), (2, 20), (3, NULL);
SELECT a.k, b.k FROM one_sided a FULL JOIN one_sided b ON b.k = a.k AND a.v > 5 AND b.v < 15;
~ 1 | 1
~ 2 | NULL
~ 3 | NULL
~ NULL | 2
~ NULL | 3
SELECT a.k FROM one_sided a LEFT ANTI JOIN one_sided b ON a.k = b.k AND a.v > 15;
~ 1
~ 3
