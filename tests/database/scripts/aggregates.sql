CREATE TABLE t (x int, y int, s string);
INSERT INTO t VALUES (1, 2, 'a'), (2, 4, 'b'), (3, 9, 'a'), (6, NULL, NULL), (NULL, 5, NULL);
CREATE TABLE d AS SELECT cast(x AS double) x, cast(y AS double) y FROM t;

-- Text that is no number counts for nothing, but is not NULL.
SELECT sum(s), avg(s), sum(if(x = 9, s, NULL)) FROM t;
> 0.0 | NULL | NULL

-- Integers and doubles take different routes to the same statistics.
SELECT variance(x), round(var_samp(x), 6), round(stddev(x), 6), round(covar_pop(x, y), 6), round(covar_samp(x, y), 6), round(corr(x, y), 6) FROM t
UNION ALL
SELECT round(variance(x), 6), round(var_samp(x), 6), round(stddev(x), 6), round(covar_pop(x, y), 6), round(covar_samp(x, y), 6), round(corr(x, y), 6) FROM d;
> 3.5 | 4.666667 | 1.870829 | 2.333333 | 3.5 | 0.970725
> 3.5 | 4.666667 | 1.870829 | 2.333333 | 3.5 | 0.970725
SELECT regr_count(y, x), regr_avgx(y, x), regr_avgy(y, x), regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x), regr_slope(y, x), regr_intercept(y, x), round(regr_r2(y, x), 6) FROM t;
> 3 | 2.0 | 5.0 | 2.0 | 26.0 | 7.0 | 3.5 | -2.0 | 0.942308
SELECT stddev(x), stddev_samp(x), corr(x, y), regr_slope(y, x), regr_r2(y, x), regr_count(y, x) FROM d WHERE x = 1;
> 0.0 | NULL | NULL | NULL | NULL | 1
SELECT variance(x), var_samp(x), corr(x, y), regr_count(y, x), regr_sxx(y, x) FROM t WHERE x > 9;
> NULL | NULL | NULL | 0 | NULL
SELECT corr(x, 1), regr_r2(1, x), variance(DISTINCT x % 2), variance(if(x = 1, double('NaN'), x)) FROM t;
> NULL | 1.0 | 0.25 | NaN
-- A large mean costs no digits.
SELECT variance(2147483641 + x), variance(-2147483647 + x), round(variance(1e9 + x), 5) FROM t;
> 3.5 | 3.5 | 3.5

SELECT percentile(x, 0.5), percentile(x, array(0, 0.5, 0.75, 1)), percentile_cont(0.25) WITHIN GROUP (ORDER BY x DESC) FROM t;
> 2.5 | [1.0,2.5,3.75,6.0] | 3.75
SELECT percentile_disc(x, 0.5), percentile_disc(array(0, 0.1, 0.5, 0.7, 1)) WITHIN GROUP (ORDER BY x DESC) FROM t;
> 3.0 | [6.0,3.0,2.0,1.0,1.0]
SELECT percentile_approx(x, 0.5), percentile_approx(x, array(0.1, 0.875), 100), histogram_numeric(x, 3) FROM t;
> 2.0 | [1.0,4.5] | [{"x":1.5,"y":2.0},{"x":3.0,"y":1.0},{"x":6.0,"y":1.0}]
SELECT percentile(x, 0.5), percentile_disc(x, 0.5), percentile_approx(x, 0.5), histogram_numeric(x, 2), collect_list(x) FROM t WHERE x > 9;
> NULL | NULL | NULL | NULL | []
SELECT abs(percentile_approx(pos * 7919 % 20000, 0.3, 200) - 6000) < 200 FROM posexplode(split(space(19999), ' '));
> true
SELECT percentile(x, 1.5) FROM t;
! a fraction from 0 to 1
SELECT percentile(x, y) FROM t;
! must be a constant

SELECT collect_list(s), collect_set(s), sort_array(collect_list(DISTINCT s)), collect_set(array(x DIV 3)) FROM t;
> ["a","b","a"] | ["a","b"] | ["a","b"] | [[0],[1],[2],[null]]
SELECT s, collect_list(y) FROM t GROUP BY s;
~ a | [2,9]
~ b | [4]
~ NULL | [5]

-- Strings are stored as integers in one partition, and as text in the other.
CREATE TABLE digits (k INT, s STRING) PARTITIONED BY (p INT);
INSERT INTO digits PARTITION (p = 1) SELECT pos % 2, if(pos % 5 = 0, NULL, string(pos - 900)) FROM posexplode(split(space(4999), ' '));
INSERT INTO digits PARTITION (p = 2) VALUES (0, '007'), (0, ''), (1, NULL);
SELECT count(s), count(*) FROM digits;
> 4002 | 5003
SELECT k, count(s), count(*), max(s) FROM digits GROUP BY k;
~ 0 | 2002 | 2502 | 998
~ 1 | 2000 | 2501 | 999
