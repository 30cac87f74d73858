SELECT INTERVAL '-1-2' YEAR TO MONTH, INTERVAL '1 2:03:04.5' DAY TO SECOND, INTERVAL 36 HOURS, -INTERVAL '0.25' SECOND;
> -1-2 | 1 02:03:04.500000000 | 1 12:00:00.000000000 | -0 00:00:00.250000000

SELECT interval_year_month('1-12'), interval_day_time('1 24:00:00'), INTERVAL 1 YEAR = INTERVAL 12 MONTHS,
  INTERVAL 1 DAY > '0 23:59:59', month(INTERVAL '-14' MONTHS), hour(INTERVAL 26 HOURS);
> NULL | NULL | true | true | -2 | 2

CREATE TABLE t (d date, ts timestamp);
INSERT INTO t VALUES ('2024-01-31', '2024-02-29 23:00:00.5'), ('9999-12-31', NULL);

SELECT d + INTERVAL 1 MONTH, INTERVAL 1 DAY + d, d - 31, ts - INTERVAL 1 YEAR, ts - d, d - d FROM t ORDER BY d;
> 2024-02-29 | 2024-02-01 00:00:00 | 2023-12-31 | 2023-02-28 23:00:00.5 | 29 23:00:00.500000000 | 0 00:00:00.000000000
> NULL | NULL | 9999-11-30 | NULL | NULL | 0 00:00:00.000000000

-- A date is compared with a time of day as its midnight.
SELECT d < TIMESTAMP '2024-01-31 00:00:01', d >= TIMESTAMP '2024-01-31 00:00:01',
  d = TIMESTAMP '2024-01-31 00:00:01', d <= DATE '2024-02-01' - INTERVAL 1 DAY FROM t WHERE ts IS NOT NULL;
> true | false | false | true

SELECT ts + 1 FROM t;
! There is no timestamp + int

SELECT floor(ts TO QUARTER), floor(ts TO WEEK), floor(ts TO SECOND) FROM t WHERE ts IS NOT NULL;
> 2024-01-01 00:00:00 | 2024-02-26 00:00:00 | 2024-02-29 23:00:00

SELECT cast('2024-01-31 09:30' AS timestamp), TIMESTAMP '2024-01-31 09:30', cast('2024-01-31/x' AS date);
> 2024-01-31 00:00:00 | 2024-01-31 09:30:00 | 2024-01-31

-- An instant is stored once, and shown in the zone of whoever reads it.
SET TIME ZONE 'Europe/Paris';
CREATE TABLE instants (at timestamp with local time zone);
INSERT INTO instants VALUES ('2024-07-01 12:00:00'), ('2024-01-01 00:30:00 America/New_York');

SELECT at, cast(at AS date), unix_timestamp(at) FROM instants ORDER BY at;
> 2024-01-01 06:30:00.0 Europe/Paris | 2024-01-01 | 1704087000
> 2024-07-01 12:00:00.0 Europe/Paris | 2024-07-01 | 1719828000

SET hive.local.time.zone=America/Los_Angeles;
SELECT array(at), cast(at AS string), hour(at), floor(at TO DAY) FROM instants WHERE at < TIMESTAMP '2024-01-01 00:00:00';
> ["2023-12-31 21:30:00.0 America/Los_Angeles"] | 2023-12-31 21:30:00.0 America/Los_Angeles | 21 | 2023-12-31 00:00:00.0 America/Los_Angeles

SELECT printf('%s', min(at)), array_join(array(min(at)), '') FROM instants;
> 2023-12-31 21:30:00.0 America/Los_Angeles | 2023-12-31 21:30:00.0 America/Los_Angeles

SET TIME ZONE 'Mars/Olympus';
! Unknown time zone 'Mars/Olympus'

-- The clocks showed 01:30 twice that night.
SELECT from_unixtime(1730622600, 'HH:mm z XXX'), from_unixtime(1730626200, 'HH:mm z Z O VV');
> 01:30 PDT -07:00 | 01:30 PST -0800 GMT-8 America/Los_Angeles

SELECT date_format('2021-12-26 13:05:09.25', "G YYYY-ww W e EEEE QQQ D MMMMM kk K a A ppd['!']");
> AD 2022-01 5 1 Sunday Q4 360 D 13 1 PM 47109250 26!

SET TIME ZONE 'UTC';
SELECT from_unixtime(unix_timestamp(text, pattern)) FROM (VALUES
  (1, '20240131', 'yMMdd'), (2, '3 FEB 24 12:30 am', 'd MMM yy hh:mm a'), (3, '2023-02-30', 'yyyy-MM-dd'),
  (4, '2024-060', 'yyyy-DDD'), (5, '2024-01-31T10:00+05:30', "yyyy-MM-dd'T'HH:mm[:ss]XXX"),
  (6, '2024-07-01 12:00 EDT', 'yyyy-MM-dd HH:mm z'), (7, '2024-01', 'yyyy-MM'),
  (8, 'Mon 2024-01-31', 'EEE yyyy-MM-dd'), (9, '2024-01-31 25', 'yyyy-MM-dd HH')) v (n, text, pattern) ORDER BY n;
> 2024-01-31 00:00:00
> 2024-02-03 00:30:00
> 2023-02-28 00:00:00
> 2024-02-29 00:00:00
> 2024-01-31 04:30:00
> 2024-07-01 16:00:00
> NULL
> NULL
> NULL

SELECT date_format(d, 'yyyy-MM-ddThh') FROM t;
! `T` in the date pattern

SELECT from_utc_timestamp('2024-01-31 00:00:00', 'JST'), to_utc_timestamp('2024-01-31 00:00:00', 'nowhere');
> 2024-01-31 09:00:00 | 2024-01-31 00:00:00

SELECT cast(TIMESTAMP '2021-01-03 15:04:05.120' AS string FORMAT 'FMDay, Month DD "at" HH:MI p.m. FF FF2 IYYY-IW-ID');
> Sunday, January   03 at 03:04 p.m. 12 12 2020-53-7

SELECT cast('2024/1/5 3.07 pm' AS timestamp FORMAT 'yyyy-mm-dd hh12:mi AM'), cast('2020-53-7' AS date FORMAT 'iyyy-iw-id'),
  cast('2024-1-5' AS date FORMAT 'FXyyyy-mm-dd'), cast('30 feb 2024' AS date FORMAT 'dd mon yyyy');
> 2024-01-05 15:07:00 | 2021-01-03 | NULL | NULL

SELECT cast('2024-01' AS date FORMAT 'yyyy-mm');
! needs a year, month and day

SELECT current_date = to_date(current_timestamp), unix_timestamp() = unix_timestamp(current_timestamp), current_database();
> true | true | default
