CREATE TABLE t (a string, b int, v int);
INSERT INTO t VALUES ('x', 1, 1), ('x', 2, 2), (NULL, 1, 4);

-- GROUPING__ID tells a NULL in the data from a key that is left out.
SELECT a, b, GROUPING__ID, grouping(a), grouping(b, a), sum(v) FROM t GROUP BY a, b WITH CUBE;
~ x | 1 | 0 | 0 | 0 | 1
~ x | 2 | 0 | 0 | 0 | 2
~ NULL | 1 | 0 | 0 | 0 | 4
~ x | NULL | 1 | 0 | 2 | 3
~ NULL | NULL | 1 | 0 | 2 | 4
~ NULL | 1 | 2 | 1 | 1 | 5
~ NULL | 2 | 2 | 1 | 1 | 2
~ NULL | NULL | 3 | 1 | 3 | 7
SELECT b, count(DISTINCT b), sum(b) FROM t GROUP BY ROLLUP (b);
~ 1 | 1 | 2
~ 2 | 1 | 2
~ NULL | 2 | 4
SELECT a, b, GROUPING__ID FROM t GROUP BY a, b GROUPING SETS (b, (b), ());
~ NULL | 1 | 2
~ NULL | 2 | 2
~ NULL | NULL | 3
SELECT a, b + 1, sum(v) FROM t GROUP BY GROUPING SETS ((a, b + 1), a) HAVING a = 'x';
~ x | 2 | 1
~ x | 3 | 2
~ x | NULL | 3
SELECT b, a, sum(v) FROM t WHERE b = 2 GROUP BY b, ROLLUP (a);
~ 2 | x | 2
~ 2 | NULL | 2
SELECT grouping(a), count(*) FROM t WHERE a = 'x' GROUP BY a;
> 0 | 2

-- The empty set has a row even if the table has none.
SELECT a, count(*) FROM t WHERE v > 9 GROUP BY a WITH ROLLUP;
> NULL | 0
SELECT count(*) FROM t GROUP BY ();
> 3

-- A later condition sees the totals of all rows.
SELECT * FROM (SELECT b, sum(v) s FROM t GROUP BY ROLLUP (b)) WHERE b IS NULL OR b = 2;
~ 2 | 2
~ NULL | 7
SELECT b, rank() OVER (PARTITION BY grouping(b) ORDER BY sum(v)) FROM t GROUP BY ROLLUP (b);
~ 1 | 2
~ 2 | 1
~ NULL | 1

SELECT grouping(v) FROM t GROUP BY CUBE (a, b);
! not a key of GROUP BY
SELECT GROUPING__ID FROM t;
! only be used after GROUP BY
SELECT 1 FROM t GROUP BY CUBE (v, v+1, v+2, v+3, v+4, v+5, v+6, v+7, v+8, v+9, v+10, v+11, v+12);
! at most 4096 grouping sets
