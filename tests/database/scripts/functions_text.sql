SELECT split('a,b,', ','), split('abc', ''), split('a1b22c', '\\d+'), split('a.b', '\\.'), split('', ',');
> ["a","b",""] | ["a","b","c",""] | ["a","b","c"] | ["a","b"] | [""]

SELECT str_to_map('b:1:2,a,,'), str_to_map('x=1; y=2', '; *', '='), str_to_map(NULL);
> {"a":null,"b":"1:2"} | {"x":"1","y":"2"} | {}

-- Java's dialect.
SELECT 'é' RLIKE '\\u00e9', 'a' RLIKE '^\\p{Lower}$', 'x' RLIKE '[a-c[x-z]]', 'a\rb' RLIKE 'a.b', 'a\rb' RLIKE '(?s)a.b',
  'a+' RLIKE '^\\Qa+\\E$', regexp_replace('ab', '(?<first>a)(b)', '$2$\{first}');
> true | true | true | false | true | true | ba

SELECT 'ab' RLIKE 'a(?=b)';
! has a lookahead, which is not supported

SELECT 'aa' RLIKE pattern FROM (VALUES ('a'), ('(a)\\1')) v (pattern);
! has a backreference

SELECT s LIKE '%special%requests%', s LIKE 'the%s', s LIKE 'ab%ba', instr(s, 'requests') FROM (VALUES
  ('the especially slow and ironic special requests'), ('requests that are very far from special'), ('aba')) v (s) ORDER BY s;
> false | false | false | 0
> false | false | false | 1
> true | true | false | 40

SELECT upper(s), lower(s), initcap(s), substr(s, 2, 3), reverse(s), concat(s, '!', s) FROM (VALUES ('Straße Ünd'), ('a Z@[`{')) v (s) ORDER BY s;
> STRASSE ÜND | straße ünd | Straße Ünd | tra | dnÜ eßartS | Straße Ünd!Straße Ünd
> A Z@[`{ | a z@[`{ | A Z@[`{ |  Z@ | {`[@Z a | a Z@[`{!a Z@[`{

SELECT instr('éaéa', 'a', 3), instr('abab', 'a', -1, 2), instr('abab', 'a', 1, 3), soundex('Ashcraft'), soundex('Tymczak'), soundex('é');
> 4 | 1 | 0 | A261 | T522 | NULL

SELECT printf('%5s/%-5S/%05d/%,d/%(.2f/%x/%e/%g/%2$s/%%', 'a', 'b', -42, 1234567, -1.005, -1Y, 12345.678, 0.00001);
>     a/B    /-0042/1,234,567/(1.01)/ff/1.234568e+04/1.00000e-05/b/%

SELECT printf('%d', 'a');
! Argument 2 of `printf` must be fit for %d

SELECT format_number(1234567.125, 2), format_number(0.15D, 1), format_number(0.256, '#.#%'), format_number(-5, '$0.00;($#)'), format_number(0.5, '#');
> 1,234,567.12 | 0.1 | 25.6% | ($5.00) | 0

SELECT trunc(-12.389, 2), trunc(1299, -2), trunc(2.5D), round(999.95, 1), bround(0.25, 1), round(1.005D, 2), cast(1234567890123456789D AS string);
> -12.38 | 1200 | 2.0 | 1000.0 | 0.2 | 1.01 | 1.23456789012345677E18

SELECT width_bucket(5, 0, 10, 2), width_bucket(0.3, 1, 0, 10), width_bucket(-1D, 0, 1, 3), width_bucket(1, 1, 1, 3),
  width_bucket(0L, -9223372036854775807L, 9223372036854775807L, 1000);
> 2 | 8 | 0 | NULL | 501

SELECT hex(encode('é', 'UTF-16')), hex(encode('é', 'ISO-8859-1')), encode('é', 'US-ASCII'), decode(unhex('00E9'), 'UTF-16'),
  decode(unhex('FF'), 'UTF-8'), string(unbase64('YW\nJj'));
> FEFF00E9 | E9 | NULL | é | NULL | abc

SELECT encode('a', 'Klingon');
! Unknown character set 'Klingon'

SELECT md5('abc'), sha1('abc'), substr(sha2('abc', 256), 1, 16), sha2('abc', 100), crc32('123456789');
> 900150983cd24fb0d6963f7d28e17f72 | a9993e364706816aba3e25717850c26c9cd0d89d | ba7816bf8f01cfea | NULL | 3421780262

-- The example of FIPS 197.
SELECT substr(hex(aes_encrypt(unhex('00112233445566778899aabbccddeeff'), unhex('000102030405060708090a0b0c0d0e0f'))), 1, 32),
  string(aes_decrypt(aes_encrypt('é', repeat('k', 32)), repeat('k', 32))), aes_encrypt('a', 'short'), aes_decrypt('a', repeat('k', 16));
> 69C4E0D86A7B0430D8CDB78070B4C55A | é | NULL | NULL

SELECT hash('ab'), hash(1, 2), hash(array(1, 2)), hash(1.50), hash(NULL), hash(map(1, 3)), murmur_hash(true);
> 3105 | 33 | 33 | 466 | 0 | 2 | 1

SELECT mask('Éa-1'), mask_first_n('Ab12cd', 3), mask_last_n(-123456, 2), mask_show_first_n('abcdef'), mask_show_last_n('abc', 1, 'U', '*'),
  mask(DATE '2024-05-06', -1, -1, -1, -1, -1, 1, 0, -1);
> Xx-n | Xxn2cd | -123411 | abcdxx | **c | 2024-01-01

SELECT count(DISTINCT uuid()), min(uuid() RLIKE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab]') FROM (VALUES (1), (1), (1)) v (n);
> 3 | true

SELECT get_json_object('{"a":[{"b":1.50},{"b":[2,"x\\n"]},3],"c":null,"d":123456789012345678901234567890}', path) FROM (VALUES
  (1, '$.a[0].b'), (2, '$.a.b'), (4, '$.a[1]'), (5, '$.c'), (6, 'a'), (7, '$.d')) v (n, path) ORDER BY n;
> 1.5
> [1.5,2,"x\n"]
> {"b":[2,"x\n"]}
> NULL
> NULL
> 123456789012345678901234567890

SELECT get_json_object('[[1,2]]', '$[0][1]'), get_json_object('{"a":"x\ty\\q"} z', '$.a') = 'x\tyq', get_json_object('{', '$');
> 2 | true | NULL

SELECT json_read('{"A":[1,"x"],"m":{"2":"2024-01-31"},"other":0}', 'struct<a:array<int>,m:map<int,date>,no such:boolean>'), json_read('[', 'array<int>');
> {"a":[1,null],"m":{2:"2024-01-31"},"no such":null} | NULL

SELECT xpath('<a><b k="1">x</b><b k="2">y</b></a>', '//@k | a/b[2]/text()'), xpath_int('<a><b>2</b><b>3</b></a>', 'sum(a/b)'),
  xpath_string('<a>x<b>y</b></a>', 'a'), xpath_boolean('<a/>', 'a/b'), xpath_string('<a>', 'a');
> ["1","2","y"] | 5 | xy | false | NULL

SELECT xpath('<a/>', 'a[');
! is not an XPath expression

SELECT parse_url(u, 'HOST'), parse_url(u, 'FILE'), parse_url(u, 'USERINFO'), parse_url(u, 'REF'), parse_url(u, 'QUERY', 'k')
FROM (VALUES ('HTTP://me@example.com:80/p?kk=1&k=2#top'), ('example.com/p')) v (u) ORDER BY u;
> example.com | /p?kk=1&k=2 | me | top | 2
> NULL | NULL | NULL | NULL | NULL

-- An assertion sees only the rows that reach it.
CREATE TABLE n (x int);
INSERT INTO n VALUES (1), (2), (-1), (2);

SELECT assert_true(x > 0) FROM n WHERE x = 1;
> NULL

SELECT count(if(x > 0, assert_true(x >= 1), 1)), count(coalesce(nullif(x, 2), assert_true(x = 2))),
  max(x < 0 OR assert_true(x > 0) IS NULL) FROM n;
> 1 | 2 | true

SELECT assert_true(x > 0) FROM n;
! The condition of `assert_true` does not hold

SELECT replace(repeat('a', 100000), 'a', repeat('b', 100000));
! at most 64 MiB

SELECT reflect('java.lang.Math', 'abs', 1);
! The function `reflect` is not supported
