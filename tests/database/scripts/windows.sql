CREATE TABLE t (id int, g string, k int, v int);
INSERT INTO t VALUES (1, 'a', 1, 10), (2, 'a', 1, NULL), (3, 'a', 4, 30), (4, 'a', NULL, 10), (5, 'b', 2, 50);

SELECT id, row_number() OVER (w ORDER BY k, id), rank() OVER w, dense_rank() OVER w,
       round(percent_rank() OVER w, 2), cume_dist() OVER w, ntile(3) OVER (w ORDER BY id)
FROM t WINDOW w AS (PARTITION BY g ORDER BY k) ORDER BY id;
> 1 | 1 | 1 | 1 | 0.0 | 0.5 | 1
> 2 | 2 | 1 | 1 | 0.0 | 0.5 | 1
> 3 | 3 | 3 | 2 | 0.67 | 0.75 | 2
> 4 | 4 | 4 | 3 | 1.0 | 1.0 | 3
> 5 | 1 | 1 | 1 | 0.0 | 1.0 | 1
SELECT typeof(rank() OVER ()), typeof(sum(v) OVER ()), typeof(avg(1.5) OVER ()) FROM t LIMIT 1;
> int | bigint | decimal(6,5)

-- NULL is the largest value, and Hive's words for the keys mean the same.
SELECT id, rank() OVER (DISTRIBUTE BY g SORT BY k DESC), count(*) OVER (CLUSTER BY g) FROM t ORDER BY id;
> 1 | 3 | 4
> 2 | 3 | 4
> 3 | 2 | 4
> 4 | 1 | 4
> 5 | 1 | 1

SELECT id, lag(v) OVER w, lead(v, 2, -id) OVER w, lag(v) IGNORE NULLS OVER w,
       last_value(v) OVER w, last_value(v, true) OVER w,
       first_value(v IGNORE NULLS) OVER (w ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
FROM t WINDOW w AS (ORDER BY id) ORDER BY id;
> 1 | NULL | 30 | NULL | 10 | 10 | 30
> 2 | 10 | 10 | 10 | NULL | 10 | 30
> 3 | NULL | 50 | 10 | 30 | 30 | 10
> 4 | 30 | -4 | 30 | 10 | 10 | 50
> 5 | 10 | -5 | 10 | 50 | 50 | NULL

-- Any aggregate has a window.
SELECT id, count(DISTINCT v) OVER (), sum(DISTINCT v) OVER w, collect_list(v) OVER (w ROWS 1 PRECEDING),
       collect_set(v) OVER w, percentile(v, 0.5) OVER w, var_pop(v) OVER (w ROWS 1 PRECEDING),
       percentile_disc(0.5) WITHIN GROUP (ORDER BY v) OVER (PARTITION BY g)
FROM t WINDOW w AS (ORDER BY id) ORDER BY id;
> 1 | 3 | 10 | [10] | [10] | 10.0 | 0.0 | 10.0
> 2 | 3 | 10 | [10] | [10] | 10.0 | 0.0 | 10.0
> 3 | 3 | 40 | [30] | [10,30] | 20.0 | 0.0 | 10.0
> 4 | 3 | 40 | [30,10] | [10,30] | 10.0 | 100.0 | 10.0
> 5 | 3 | 90 | [10,50] | [10,30,50] | 20.0 | 400.0 | 50.0

SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY g ROWS 1 PRECEDING) n FROM t);
> 2

-- A bare LAG inside a window function takes that function's window.
SELECT sum(id - lag(id)) OVER (PARTITION BY g ORDER BY id) s FROM t ORDER BY id;
> NULL
> 1
> 2
> 3
> NULL

-- Windows come after groups and HAVING, and before DISTINCT.
SELECT g, sum(v), sum(sum(v)) OVER (), rank() OVER (ORDER BY count(*)) FROM t GROUP BY g ORDER BY g;
> a | 50 | 100 | 2
> b | 50 | 100 | 1
SELECT g, max(v) v, rank() OVER (ORDER BY v DESC) FROM t GROUP BY g ORDER BY g;
> a | 30 | 2
> b | 50 | 1
SELECT g, count(*) OVER () FROM t GROUP BY g HAVING count(*) > 1;
> a | 1
SELECT DISTINCT g, count(*) OVER (PARTITION BY g) FROM t;
~ a | 4
~ b | 1
SELECT id FROM t ORDER BY row_number() OVER (ORDER BY v DESC NULLS LAST) LIMIT 2;
> 5
> 3

SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY g ORDER BY id DESC) = 1;
~ 4
~ 5
SELECT id, rank() OVER (ORDER BY k) r FROM t QUALIFY r <= 1;
~ 1 | 1
~ 2 | 1

-- A later condition changes no window, unless it drops whole partitions.
SELECT id, n, m FROM (SELECT *, count(*) OVER (PARTITION BY g) n, count(*) OVER () m FROM t) WHERE g = 'a' AND id = 3;
> 3 | 4 | 5
SELECT id, n FROM (SELECT *, count(*) OVER (PARTITION BY g) n FROM t) WHERE g = 'a' AND id = 3;
> 3 | 4

-- A RANGE counts the key's units: days of a date, and seconds of a timestamp.
CREATE TABLE r (id int, d date, ts timestamp, m decimal(4,2), x double, big bigint, s string);
INSERT INTO r VALUES (1, '2024-02-28', '2024-01-01 00:00:00', 1.00, 0.5, 9223372036854775805, 'a'),
  (2, '2024-03-01', '2024-01-01 00:00:02', 3.00, 2.5, 9223372036854775807, 'a'),
  (3, '2024-03-04', '2024-01-01 00:00:04.5', 5.01, 4.75, 0, 'b');
SELECT count(*) OVER (w ORDER BY d), count(*) OVER (w ORDER BY ts), count(*) OVER (w ORDER BY m DESC),
       count(*) OVER (w ORDER BY x), count(*) OVER (w ORDER BY big), count(*) OVER (w ORDER BY s)
FROM r WINDOW w AS (RANGE BETWEEN 2 PRECEDING AND 2 FOLLOWING) ORDER BY id;
> 2 | 2 | 2 | 2 | 2 | 2
> 2 | 2 | 2 | 2 | 2 | 2
> 1 | 1 | 1 | 1 | 1 | 1

SELECT rank() FROM t;
! `rank` needs OVER
SELECT id FROM t WHERE rank() OVER () = 1;
! cannot be used in WHERE. Use QUALIFY
SELECT sum(rank() OVER ()) FROM t;
! cannot be used in another aggregate
SELECT abs(v) OVER () FROM t;
! takes no OVER
SELECT sum(v) IGNORE NULLS OVER () FROM t;
! takes no IGNORE NULLS
SELECT rank() OVER (ORDER BY v) FROM t GROUP BY g;
! Column 'v' must be named in GROUP BY
SELECT sum(v) OVER nowhere FROM t;
! There is no window 'nowhere'
SELECT sum(v) OVER a FROM t WINDOW a AS b, b AS (a);
! is defined through itself
SELECT sum(v) OVER a FROM t WINDOW a AS (ORDER BY sum(v) OVER a);
! cannot be used in a named window
SELECT sum(v) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM t;
! This frame ends before it starts
SELECT sum(v) OVER (ORDER BY id, k RANGE 1 PRECEDING) FROM t;
! needs exactly one key
SELECT sum(v) OVER (ORDER BY g RANGE BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM t;
! needs a number, a date or a timestamp
SELECT ntile(0) OVER () FROM t;
! must be an integer from 1
