SET colonnade.engine=auto;
CREATE TABLE t (k int, g string);
EXPLAIN SELECT g, count(*) AS n FROM t WHERE k > 1 GROUP BY g HAVING g <> 'x' ORDER BY n DESC LIMIT 3;
> Engine: kernels
> Limit 3
>   Sort by count(*) DESC
>     Aggregate count(*) by g
>       Scan default.t where ((k > 1) and (g <> 'x'))
EXPLAIN SELECT a.g FROM t a LEFT JOIN (SELECT k + 1 AS j FROM t) b ON a.k = j AND j > 5 WHERE a.g = 'x';
> Engine: duckdb
> Project g
>   Left join on (k = j)
>     Scan default.t where (g = 'x')
>     Project (k + 1) AS j
>       Scan default.t where ((k + 1) > 5)
SET colonnade.engine=duckdb;
EXPLAIN INSERT INTO t SELECT * FROM t WHERE k > 1;
> Insert into default.t
> Engine: duckdb
> Filter (k > 1)
>   Scan default.t
