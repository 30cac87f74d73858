-- A correlated subquery keeps its order for its LIMIT, whatever order its rows were stored in.
CREATE TABLE bids (id int, lot int, price int);
INSERT INTO bids VALUES (1, 1, 20), (2, 1, 30), (3, 1, 10), (4, 2, 5), (5, 2, 7), (6, 3, NULL);
SELECT id, (SELECT o.id FROM bids o WHERE o.lot = b.lot ORDER BY o.price LIMIT 1),
  (SELECT o.id + 100 FROM bids o WHERE o.lot <> b.lot ORDER BY o.price DESC NULLS LAST LIMIT 1, 1)
FROM bids b ORDER BY id;
> 1 | 3 | 104
> 2 | 3 | 104
> 3 | 3 | 104
> 4 | 4 | 101
> 5 | 4 | 101
> 6 | 6 | 101
