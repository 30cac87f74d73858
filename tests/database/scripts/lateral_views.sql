CREATE TABLE t AS
SELECT 1 id, array('a', NULL, 'c') tags, map('k', 1.5) m, array(named_struct('x', 1, 'y', array(7, 8))) points
UNION ALL SELECT 2, array_slice(array('a'), 0, 0), NULL, NULL
UNION ALL SELECT 3, NULL, NULL, NULL;

SELECT id, tag FROM t LATERAL VIEW explode(tags) v AS tag;
~ 1 | a
~ 1 | NULL
~ 1 | c
SELECT id, v.* FROM t LATERAL VIEW OUTER posexplode(tags) v WHERE val IS NULL;
~ 1 | 1 | NULL
~ 2 | NULL | NULL
~ 3 | NULL | NULL
SELECT id, key, value FROM t LATERAL VIEW explode(m) v;
> 1 | k | 1.5
SELECT x, n FROM t LATERAL VIEW inline(points) p LATERAL VIEW explode(p.y) q AS n WHERE n > 7 AND id = 1;
> 1 | 8
SELECT u.id, tag FROM t u LEFT JOIN t LATERAL VIEW explode(tags) v AS tag ON u.id = t.id AND tag = 'c';
~ 1 | c
~ 2 | NULL
~ 3 | NULL
SELECT id, f.* FROM t, LATERAL TABLE (VALUES ('once', id), ('twice', 2 * id)) AS f (name, n) WHERE id = 3;
~ 3 | once | 3
~ 3 | twice | 6
SELECT id FROM t WHERE EXISTS (SELECT 1 FROM explode(t.tags) WHERE col = 'c');
> 1

-- In the select list, and in FROM.
SELECT explode(tags) AS tag FROM t ORDER BY tag LIMIT 2;
> a
> c
SELECT posexplode(m) AS (p, k, v) FROM t;
> 0 | k | 1.5
SELECT explode(collect_set(id DIV 2)) FROM t;
~ 0
~ 1
SELECT stack(2, 'a', 1, 'b');
> a | 1
> b | NULL
SELECT sum(n) FROM explode(array(1, 2, 3)) AS e (n);
> 6
SELECT json_tuple('{"a": {"b": 1}, "c.d": "x"}', 'a', 'c.d', 'e');
> {"b":1} | x | NULL
SELECT parse_url_tuple('http://example.com/p?k=v', 'HOST', 'QUERY:k', 'REF');
> example.com | v | NULL

-- More elements than a batch holds.
SELECT count(*), sum(pos), count(DISTINCT val) FROM posexplode(split(repeat('long enough to be kept apart,', 9999), ','));
> 10000 | 49995000 | 2

-- Fields and subscripts.
SELECT points[0].x, t.points.x, points[0].y[1], m['k'], (id, 2).col1 FROM t WHERE id = 1;
> 1 | [1] | 8 | 1.5 | 1
SELECT x FROM (SELECT s.p.x FROM (SELECT points[0] p FROM t) s GROUP BY p.x) ORDER BY x;
> 1
> NULL

SELECT id, explode(tags) FROM t;
! must be all that is selected
SELECT * FROM t LATERAL VIEW explode(m) v AS k;
! `explode` gives 2 columns here, but there are names for 1
SELECT * FROM t LATERAL VIEW explode(id) v;
! must be an array or a map
SELECT * FROM t LATERAL VIEW abs(id) v;
! `abs` is no table function
SELECT TRANSFORM (id) USING 'cat' FROM t;
! TRANSFORM is not supported
