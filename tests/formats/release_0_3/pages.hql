CREATE TABLE Pages (title, tag, visits COUNTER, INDEX title, QUALIFIER INDEX tag,
  ACCESS GROUP counts (visits));
INSERT INTO Pages VALUES
  ('2020-01-01 00:00:00', 'home', 'title', 'Hello'),
  ('2020-01-01 00:00:00', 'home', 'tag:lang', 'en'),
  ('2020-01-01 00:00:00', 'news', 'title', 'News');
INSERT INTO Pages VALUES ('home', 'visits', '+2'), ('home', 'visits', '+3');
