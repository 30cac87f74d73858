CREATE DATABASE other;
USE other;
CREATE TABLE t (a int, b string);
INSERT INTO t VALUES (1, 'x'), (2, 'y');
CREATE VIEW v (n, s) AS SELECT * FROM t;
CREATE VIEW w AS SELECT n + 1 AS m FROM v;
USE default;

-- A view finds its tables where it was made, and sees no WITH query of its user.
WITH t AS (SELECT 9 a) SELECT other.v.s, m FROM other.v JOIN other.w ON n = m;
> y | 2
ALTER TABLE other.t ADD COLUMNS (c int);
SELECT * FROM other.v WHERE n = 1;
> 1 | x
ALTER TABLE other.t CHANGE b renamed string;
SELECT * FROM other.v;
! In the view 'other.v': Its query no longer gives the one column 'b'
DROP TABLE other.t;
SELECT * FROM other.w;
! line 1, column 21: In the view 'other.w': In the view 'other.v': There is no table 't'

CREATE VIEW p AS SELECT 1 a;
CREATE VIEW q AS SELECT a FROM p;
DROP VIEW p;
ALTER VIEW q RENAME TO p;
SELECT * FROM p;
! The view 'default.p' is defined through itself

CREATE TEMPORARY MACRO half(x int) x / 2;
CREATE TEMPORARY MACRO fourth(x int) half(half(x));
SELECT half('7'), fourth(sum(col1)) FROM (VALUES (3), (5));
> 3.5 | 2.0
SELECT half(1, 2);
! `half` takes 1 argument, not 2

-- A WITH query may name a later one, but never itself.
WITH a AS (SELECT n + 1 n FROM b), b AS (SELECT 1 n) SELECT * FROM a;
> 2
WITH a AS (SELECT * FROM b), b AS (SELECT * FROM a) SELECT * FROM a;
! There is no table 'a'
