-- The first row of a window is the best one, wherever a NULL stands among the stored rows.
CREATE TABLE scores (id int, team int, points int);
INSERT INTO scores VALUES (0, 1, NULL), (1, 1, 5), (2, 1, 7), (3, 1, 6), (4, 2, 3), (5, 2, NULL),
  (6, 2, 1), (7, 2, 2), (8, 3, NULL);
SELECT id, team, points FROM (
  SELECT *, row_number() OVER (PARTITION BY team ORDER BY points DESC NULLS LAST) n FROM scores) t
WHERE n = 1;
~ 2 | 1 | 7
~ 4 | 2 | 3
~ 8 | 3 | NULL
SELECT id, team FROM (SELECT *, row_number() OVER (ORDER BY points) n FROM scores) t WHERE n = 1;
> 6 | 2
