CREATE TABLE t (id int, a array<int>, m map<string,decimal(5,2)>, s struct<x:string,`y z`:array<date>>);
INSERT INTO t VALUES
  (1, array(3, NULL, 1), map('b', 1.5, 'a', 2), named_struct('x', 'q"\t', 'y z', array('2020-01-31'))),
  (2, array(), map(), named_struct('x', NULL, 'y z', NULL)),
  (3, NULL, NULL, NULL),
  (4, array(3), map('a', 2, 'b', 1.5), named_struct('x', 'a\001\000b', 'y z', array()));

SELECT a, m, s FROM t ORDER BY id;
> [3,null,1] | {"a":2,"b":1.5} | {"x":"q\"\t","y z":["2020-01-31"]}
> [] | {} | {"x":null,"y z":null}
> NULL | NULL | NULL
> [3] | {"a":2,"b":1.5} | {"x":"a\u0001\u0000b","y z":[]}

SELECT a[0], a[id], a[-1], m['b'], m['c'], length(s.x), s.`y z`[0], size(a), size(m) FROM t ORDER BY id;
> 3 | NULL | NULL | 1.50 | NULL | 3 | 2020-01-31 | 3 | 2
> NULL | NULL | NULL | NULL | NULL | NULL | NULL | 0 | 0
> NULL | NULL | NULL | NULL | NULL | NULL | NULL | -1 | -1
> 3 | NULL | NULL | 1.50 | NULL | 4 | NULL | 1 | 2

-- Values sort part by part, and maps are equal whatever order they were written in.
SELECT id FROM t ORDER BY a;
> 2
> 4
> 1
> 3

SELECT m, count(*) FROM t GROUP BY m;
~ {"a":2,"b":1.5} | 2
~ {} | 1
~ NULL | 1

SELECT id FROM t WHERE a IN (array(3L), array(4L)) OR m = map('a', 2.001, 'b', 1.5);
> 4

SELECT coalesce(a, array()), typeof(if(id = 1, a, array(0.5))), typeof(s) FROM t WHERE id = 3;
> [] | array<decimal(11,1)> | struct<x:string,`y z`:array<date>>

SELECT array(named_struct('a', 1), NULL, named_struct('a', 2)).a, struct(1, 'b').col2, map(1, 'a', 1, 'b');
> [1,null,2] | b | {1:"b"}

SELECT map(1Y, 'a')[257], map(cast('ab' AS varchar(2)), 1)['abc'], map_keys(map(2, 0, 1, 0)), map_values(map('a', 1));
> NULL | NULL | [1,2] | [1]

SELECT cast(array('1', 'x') AS array<int>), cast(map('10', 1, '9', 2) AS map<int,string>);
> [1,null] | {9:"2",10:"1"}

SELECT create_union(id % 2, id, 'odd'), extract_union(create_union(id % 2, id, 'odd')),
  extract_union(create_union(id % 2, id, 'odd'), 0) FROM t WHERE id < 3 ORDER BY id;
> {1:"odd"} | {"tag_0":null,"tag_1":"odd"} | NULL
> {0:2} | {"tag_0":2,"tag_1":null} | 2

SELECT sort_array(a), array_min(a), array_max(a), array_contains(a, 1), array_contains(a, 2.9),
  array_remove(a, 3), array_slice(a, 1, 2), array_join(a, '-'), array_join(a, '-', '?'), concat_ws('-', a, 'z')
FROM t WHERE id <= 3 ORDER BY id;
> [null,1,3] | 1 | 3 | true | false | [null,1] | [null,1] | 3-1 | 3-?-1 | 3-null-1-z
> [] | NULL | NULL | false | false | [] | [] | NULL | NULL | -z
> NULL | NULL | NULL | false | false | NULL | NULL | NULL | NULL | z

SELECT array_distinct(array(2, 1, 2)), array_union(array(1, NULL), array(2, 1)),
  array_intersect(array(1, 2, 1, 3), array(3, 1)), array_except(array(1, 2, 2), array(1));
> [2,1] | [1,null,2] | [1,3] | [2]

SELECT sort_array_by(array(struct(1, 'b'), struct(2, 'a'), struct(1, 'c')), 'col1', 'col2', 'DESC').col2;
> ["a","c","b"]

SELECT s.w FROM t;
! There is no field 'w'. The struct has x, y z

SELECT id[0] FROM t;
! Only an array or a map takes [...]

SELECT named_struct('a', 1) = named_struct('b', 1);
! Cannot compare struct<a:int> with struct<b:int>

SELECT cast(a AS string) FROM t;
! Cannot cast array<int> to string

CREATE TABLE bad (m map<array<int>,int>);
! its key cannot be a nested type
