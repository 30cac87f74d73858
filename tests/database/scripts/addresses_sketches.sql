SELECT inet_ntoa(3221225985), inet_ntoa(0), inet_ntoa(4294967295), inet_ntoa(4294967296), inet_ntoa(-1);
> 192.0.2.1 | 0.0.0.0 | 255.255.255.255 | NULL | NULL

SELECT inet_aton('192.0.2.1'), inet_aton('255.255.255.255'), inet_aton('192.0.2'), inet_aton('1.2.3.256'), inet_aton('');
> 3221225985 | 4294967295 | NULL | NULL | NULL

CREATE TABLE sketches (k int, hll binary, smallest binary);
INSERT INTO sketches VALUES
  (1, unhex('4853014100000081000000'), unhex('4D48010200000003000000000000000900000000000000')),
  (1, unhex('48530181000000C1000000'), unhex('4D48010300000003000000000000000500000000000000')),
  (2, unhex(''), NULL);

SELECT k, hll_count(hll), hex(hll_merge(hll)), hex(minhash_merge(smallest)) FROM sketches GROUP BY k;
~ 1 | 3 | 4853014100000081000000C1000000 | 4D48010200000003000000000000000500000000000000
~ 2 | 0 | NULL | NULL

SELECT hll_count(smallest) FROM sketches;
! not a HyperLogLog sketch

SELECT minhash_merge(hll) FROM sketches;
! not a MinHash sketch

SELECT hll_count(unhex('48440100'));
! not a HyperLogLog sketch
