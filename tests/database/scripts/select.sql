CREATE TABLE t (k int, g string, v double);
INSERT INTO t VALUES (1, 'a', 1.5), (2, 'a', -2), (3, 'b', NULL), (4, NULL, 1e1), (5, 'b', '7');

SELECT 1, 'a' 'b', 1.50, NULL, -3 % 2, 7 div 2, 1 <=> NULL, current_database();
> 1 | ab | 1.5 | NULL | -1 | 3 | false | default
SELECT T.*, default.t.K + 1 FROM t WHERE k BETWEEN 2 AND 3;
~ 2 | a | -2.0 | 3
~ 3 | b | NULL | 4
FROM t SELECT k WHERE g LIKE ANY ('b%', 'c') AND (k, g) NOT IN ((3, 'b'), (1, 'a'));
> 5
SELECT CASE g WHEN 'a' THEN 1 WHEN 'b' THEN 2 END, v > 0 IS NOT TRUE FROM t WHERE k > 2 ORDER BY k;
> 2 | true
> NULL | false
> 2 | false
SELECT 'a' LIKE ANY ('a', NULL), 'a' LIKE ALL ('a', '%'), int('7.9'), date('soon');
> NULL | true | 7 | NULL
SELECT k FROM t WHERE k NOT IN ('x', '1', 2, 3) AND v NOT IN ('x');
~ 4
~ 5
SELECT acos(2), asin(-2), acos(1), minute('13:14:15'), hour('2024-01-31 09:00:00'), second(' ');
> NULL | NULL | 0.0 | 14 | 9 | NULL
SELECT count(*) FROM t TABLESAMPLE (2 ROWS) s;
> 2
VALUES (1, 'x'), (2.25, NULL), (1 + 2, 'z') ORDER BY col1 DESC;
> 3.00 | z
> 2.25 | NULL
> 1.00 | x

-- NULL sorts as the largest value.
SELECT k FROM t ORDER BY v DESC LIMIT 2;
> 3
> 4
SELECT k FROM t ORDER BY g NULLS FIRST, 1 DESC LIMIT 1, 2;
> 2
> 1
SELECT -k AS k FROM t ORDER BY k LIMIT 1 OFFSET 1;
> -4
SELECT -k AS k FROM t ORDER BY t.k LIMIT 1;
> -1
SELECT g FROM t DISTRIBUTE BY g SORT BY k DESC LIMIT 1;
> b
SELECT DISTINCT upper(g), 1 FROM t CLUSTER BY upper(g);
> A | 1
> B | 1
> NULL | 1
SELECT * FROM t LIMIT 0;

-- Grouping.
SELECT k % 2 + 10, count(*), count(DISTINCT g), avg(v) FROM t GROUP BY k % 2 ORDER BY 1;
> 10 | 2 | 1 | 4.0
> 11 | 3 | 2 | 4.25
SELECT g, sum(k) AS k FROM t GROUP BY g HAVING k > 3 AND g IS NOT NULL;
> b | 8
SELECT -k AS k FROM t GROUP BY k HAVING k = 2;
> -2
SELECT g FROM t GROUP BY g ORDER BY max(k) DESC;
> b
> NULL
> a
SELECT upper(g) AS u, min(k) FROM t WHERE g = 'b' GROUP BY u;
> B | 3
SELECT count(*), sum(k) FROM t WHERE false;
> 0 | NULL
SELECT count(*) FROM t WHERE false GROUP BY 1;
SELECT g, count(*) FROM t GROUP BY 1;
! line 1, column 36: In HiveQL a number in GROUP BY is a constant
SET hive.groupby.position.alias=true;
SELECT g, count(*) FROM t WHERE k < 3 GROUP BY 1;
> a | 2

-- Generated names.
SELECT `_c1`, k FROM (SELECT g, k * 2, cast(k AS string) FROM t) s WHERE k = '4';
> 8 | 4

-- Variables.
SET hivevar:wanted=b;
SET low=3;
SELECT k FROM t WHERE g = '${hivevar:wanted}' AND k > ${hiveconf:low};
> 5
SELECT ${missing};
! The variable ${missing} is not set
SET colonnade.engine=sqlite;
! must be auto or duckdb

SELECT k,
  sum(v) + 1 FROM t GROUP BY g;
! line 1, column 8: Column 'k' must be named in GROUP BY
SELECT k FROM t WHERE sum(k) > 1;
! line 1, column 23: The aggregate sum cannot be used in WHERE. Use HAVING
SELECT sum(max(k)) FROM t;
! cannot be used in another aggregate
SELECT DISTINCT g FROM t ORDER BY k;
! SELECT DISTINCT can only be ordered by what it selects
SELECT k FROM t ORDER BY 2;
! There is no column 2
SELECT carier FROM (SELECT g AS carrier FROM t) s;
! line 1, column 8: There is no column 'carier'. Did you mean 'carrier'?
SELECT t.k FROM t s;
! There is no table or alias 't' here
SELECT uper(g) FROM t;
! Did you mean 'upper'?

-- Each of these is computed once.
SELECT count(CASE floor(rand() * 2) WHEN 0 THEN 'heads' WHEN 1 THEN 'tails' END) FROM t a, t b;
> 25
SELECT current_timestamp = current_timestamp();
> true
