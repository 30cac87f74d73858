CREATE TABLE shop (id int PRIMARY KEY);
* PRIMARY KEY (`id`) is recorded, but not enforced
CREATE TABLE sale (
  id int NOT NULL ENABLE COMMENT 'its number',
  price decimal(5,2) DEFAULT 1.5 CHECK (price > 0),
  note string CONSTRAINT lax NOT NULL DISABLE,
  shop int,
  CONSTRAINT cheap CHECK (price < 100 OR note = 'price') ENFORCED,
  CONSTRAINT at_shop FOREIGN KEY (shop) REFERENCES shop (id) DISABLE NOVALIDATE);
INSERT INTO sale (id) VALUES (1);
INSERT INTO sale VALUES (2, DEFAULT, DEFAULT, 9), (3, NULL, 'x', 9);
SELECT * FROM sale;
~ 1 | 1.50 | NULL | NULL
~ 2 | 1.50 | NULL | 9
~ 3 | NULL | x | 9
INSERT INTO sale VALUES (4, 1, '', 1), ('four', 1, '', 1);
! A row with id = NULL breaks CONSTRAINT `nn_1` NOT NULL
UPDATE sale SET price = 100;
! A row with price = 100.00, note = x breaks CONSTRAINT `cheap`
SELECT count(*), max(price) FROM sale;
> 3 | 1.50

ALTER TABLE sale CHANGE price cost decimal(5,2) DEFAULT 2;
ALTER TABLE sale DROP COLUMN note;
! Constraint 'cheap' needs column 'note'
ALTER TABLE sale DROP CONSTRAINT lax;
SHOW CREATE TABLE sale;
> CREATE TABLE `sale` (
>   `id` int CONSTRAINT `nn_1` NOT NULL COMMENT 'its number',
>   `cost` decimal(5,2) CONSTRAINT `dc_1` DEFAULT 2,
>   `note` string,
>   `shop` int,
>   CONSTRAINT `ch_1` CHECK (`cost` > 0),
>   CONSTRAINT `cheap` CHECK (`cost` < 100 OR note = 'price'),
>   CONSTRAINT `at_shop` FOREIGN KEY (`shop`) REFERENCES `default`.`shop` (`id`) DISABLE)
ALTER TABLE sale ADD CONSTRAINT small CHECK (id < 3);
DELETE FROM sale WHERE id = 3;
INSERT INTO sale (id) VALUES (3);
! breaks CONSTRAINT `small`

CREATE TABLE bad (a int DEFAULT 'many');
! Column 'a' is int, which this value is not
CREATE TABLE bad (a int CHECK (b > 0));
! In CHECK b > 0: There is no column 'b'
CREATE TABLE bad (a int, UNIQUE (a) ENFORCED);
! Enforcing a key is not supported
CREATE TABLE bad (a int REFERENCES shop (name) DISABLE);
! Table 'shop' has no column 'name'
