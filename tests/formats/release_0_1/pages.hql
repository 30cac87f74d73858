CREATE TABLE Pages (title MAX_VERSIONS 2, tag, INDEX title);
INSERT INTO Pages VALUES
  ('2020-01-01 00:00:00', 'home', 'title', 'Hello'),
  ('2020-01-02 00:00:00', 'home', 'title', 'Welcome'),
  ('2020-01-01 00:00:00', 'home', 'tag:lang', 'en'),
  ('2020-01-01 00:00:00', 'news', 'title', 'News'),
  ('2020-01-01 00:00:00', 'old', 'title', 'Gone');
DELETE * FROM Pages WHERE ROW = 'old';
