"""The 22 queries of the Transaction Processing Performance Council's TPC-H benchmark.

They have the specification's validation parameters, and both engines run the same text. These runs
are not audited, and are not comparable with published TPC-H results.
"""

REVENUE = "l_extendedprice * (1 - l_discount)"


def during(column: str, first: str, end: str) -> str:
    return f"{column} >= DATE '{first}' AND {column} < DATE '{end}'"


def small_order(brand: int, size: str, boxes: str, quantity: int, largest: int) -> str:
    containers = ", ".join(f"'{size} {box}'" for box in boxes.split())
    return f"""(p_partkey = l_partkey AND p_brand = 'Brand#{brand}'
        AND p_container IN ({containers})
        AND l_quantity >= {quantity} AND l_quantity <= {quantity} + 10
        AND p_size BETWEEN 1 AND {largest} AND l_shipmode IN ('AIR', 'AIR REG')
        AND l_shipinstruct = 'DELIVER IN PERSON')"""


def tpch_queries(scale: int) -> dict[str, str]:
    codes = "substring(c_phone, 1, 2) IN ('13', '31', '23', '29', '30', '18', '17')"
    in_europe = "s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = 'EUROPE'"
    german_stock = """FROM partsupp, supplier, nation
        WHERE ps_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_name = 'GERMANY'"""
    urgent = "o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH'"
    not_urgent = "o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH'"
    queries = [
        f"""SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
            sum({REVENUE}), sum({REVENUE} * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice),
            avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
        GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus""",
        f"""SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
        FROM part, supplier, partsupp, nation, region
        WHERE p_partkey = ps_partkey AND s_suppkey = ps_suppkey AND p_size = 15
            AND p_type LIKE '%BRASS' AND {in_europe} AND ps_supplycost = (
                SELECT min(ps_supplycost) FROM partsupp, supplier, nation, region
                WHERE p_partkey = ps_partkey AND s_suppkey = ps_suppkey AND {in_europe})
        ORDER BY s_acctbal DESC, n_name, s_name, p_partkey LIMIT 100""",
        f"""SELECT l_orderkey, sum({REVENUE}) AS revenue, o_orderdate, o_shippriority
        FROM customer, orders, lineitem
        WHERE c_mktsegment = 'BUILDING' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
            AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
        GROUP BY l_orderkey, o_orderdate, o_shippriority
        ORDER BY revenue DESC, o_orderdate LIMIT 10""",
        f"""SELECT o_orderpriority, count(*) FROM orders
        WHERE {during("o_orderdate", "1993-07-01", "1993-10-01")} AND EXISTS (
            SELECT * FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
        GROUP BY o_orderpriority ORDER BY o_orderpriority""",
        f"""SELECT n_name, sum({REVENUE}) AS revenue
        FROM customer, orders, lineitem, supplier, nation, region
        WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND l_suppkey = s_suppkey
            AND c_nationkey = s_nationkey AND s_nationkey = n_nationkey
            AND n_regionkey = r_regionkey AND r_name = 'ASIA'
            AND {during("o_orderdate", "1994-01-01", "1995-01-01")}
        GROUP BY n_name ORDER BY revenue DESC""",
        f"""SELECT sum(l_extendedprice * l_discount) FROM lineitem
        WHERE {during("l_shipdate", "1994-01-01", "1995-01-01")}
            AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
        f"""SELECT supp_nation, cust_nation, l_year, sum(volume) FROM (
            SELECT n1.n_name AS supp_nation, n2.n_name AS cust_nation, year(l_shipdate) AS l_year,
                {REVENUE} AS volume
            FROM supplier, lineitem, orders, customer, nation n1, nation n2
            WHERE s_suppkey = l_suppkey AND o_orderkey = l_orderkey AND c_custkey = o_custkey
                AND s_nationkey = n1.n_nationkey AND c_nationkey = n2.n_nationkey
                AND ((n1.n_name = 'FRANCE' AND n2.n_name = 'GERMANY')
                    OR (n1.n_name = 'GERMANY' AND n2.n_name = 'FRANCE'))
                AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') shipping
        GROUP BY supp_nation, cust_nation, l_year ORDER BY supp_nation, cust_nation, l_year""",
        f"""SELECT o_year, sum(CASE WHEN nation = 'BRAZIL' THEN volume ELSE 0 END) / sum(volume)
        FROM (
            SELECT year(o_orderdate) AS o_year, {REVENUE} AS volume, n2.n_name AS nation
            FROM part, supplier, lineitem, orders, customer, nation n1, nation n2, region
            WHERE p_partkey = l_partkey AND s_suppkey = l_suppkey AND l_orderkey = o_orderkey
                AND o_custkey = c_custkey AND c_nationkey = n1.n_nationkey
                AND n1.n_regionkey = r_regionkey AND r_name = 'AMERICA'
                AND s_nationkey = n2.n_nationkey AND p_type = 'ECONOMY ANODIZED STEEL'
                AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') all_nations
        GROUP BY o_year ORDER BY o_year""",
        f"""SELECT nation, o_year, sum(amount) FROM (
            SELECT n_name AS nation, year(o_orderdate) AS o_year,
                {REVENUE} - ps_supplycost * l_quantity AS amount
            FROM part, supplier, lineitem, partsupp, orders, nation
            WHERE s_suppkey = l_suppkey AND ps_suppkey = l_suppkey AND ps_partkey = l_partkey
                AND p_partkey = l_partkey AND o_orderkey = l_orderkey
                AND s_nationkey = n_nationkey AND p_name LIKE '%green%') profit
        GROUP BY nation, o_year ORDER BY nation, o_year DESC""",
        f"""SELECT c_custkey, c_name, sum({REVENUE}) AS revenue, c_acctbal, n_name, c_address,
            c_phone, c_comment
        FROM customer, orders, lineitem, nation
        WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND l_returnflag = 'R'
            AND {during("o_orderdate", "1993-10-01", "1994-01-01")} AND c_nationkey = n_nationkey
        GROUP BY c_custkey, c_name, c_acctbal, c_phone, n_name, c_address, c_comment
        ORDER BY revenue DESC LIMIT 20""",
        # The key is added to the order, so that equal values do not make the answers differ.
        f"""SELECT ps_partkey, sum(ps_supplycost * ps_availqty) AS stock {german_stock}
        GROUP BY ps_partkey HAVING sum(ps_supplycost * ps_availqty) > (
            SELECT sum(ps_supplycost * ps_availqty) * {0.0001 / scale:.10f} {german_stock})
        ORDER BY stock DESC, ps_partkey""",
        f"""SELECT l_shipmode, sum(CASE WHEN {urgent} THEN 1 ELSE 0 END),
            sum(CASE WHEN {not_urgent} THEN 1 ELSE 0 END)
        FROM orders, lineitem
        WHERE o_orderkey = l_orderkey AND l_shipmode IN ('MAIL', 'SHIP')
            AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
            AND {during("l_receiptdate", "1994-01-01", "1995-01-01")}
        GROUP BY l_shipmode ORDER BY l_shipmode""",
        """SELECT c_count, count(*) AS custdist FROM (
            SELECT c_custkey, count(o_orderkey) AS c_count FROM customer LEFT OUTER JOIN orders
                ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
            GROUP BY c_custkey) c_orders
        GROUP BY c_count ORDER BY custdist DESC, c_count DESC""",
        f"""SELECT 100.00 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN {REVENUE} ELSE 0 END)
            / sum({REVENUE})
        FROM lineitem, part
        WHERE l_partkey = p_partkey AND {during("l_shipdate", "1995-09-01", "1995-10-01")}""",
        f"""WITH revenue AS (
            SELECT l_suppkey AS supplier_no, sum({REVENUE}) AS total_revenue FROM lineitem
            WHERE {during("l_shipdate", "1996-01-01", "1996-04-01")} GROUP BY l_suppkey)
        SELECT s_suppkey, s_name, s_address, s_phone, total_revenue FROM supplier, revenue
        WHERE s_suppkey = supplier_no AND total_revenue = (SELECT max(total_revenue) FROM revenue)
        ORDER BY s_suppkey""",
        """SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) AS supplier_cnt
        FROM partsupp, part
        WHERE p_partkey = ps_partkey AND p_brand <> 'Brand#45'
            AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
            AND ps_suppkey NOT IN (
                SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
        GROUP BY p_brand, p_type, p_size ORDER BY supplier_cnt DESC, p_brand, p_type, p_size""",
        """SELECT sum(l_extendedprice) / 7.0 FROM lineitem, part
        WHERE p_partkey = l_partkey AND p_brand = 'Brand#23' AND p_container = 'MED BOX'
            AND l_quantity < (
                SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)""",
        """SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
        FROM customer, orders, lineitem
        WHERE o_orderkey IN (
                SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300)
            AND c_custkey = o_custkey AND o_orderkey = l_orderkey
        GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
        ORDER BY o_totalprice DESC, o_orderdate LIMIT 100""",
        f"""SELECT sum({REVENUE}) FROM lineitem, part
        WHERE {small_order(12, "SM", "CASE BOX PACK PKG", 1, 5)}
            OR {small_order(23, "MED", "BAG BOX PKG PACK", 10, 10)}
            OR {small_order(34, "LG", "CASE BOX PACK PKG", 20, 15)}""",
        f"""SELECT s_name, s_address FROM supplier, nation
        WHERE s_suppkey IN (
                SELECT ps_suppkey FROM partsupp
                WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')
                    AND ps_availqty > (
                        SELECT 0.5 * sum(l_quantity) FROM lineitem
                        WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
                            AND {during("l_shipdate", "1994-01-01", "1995-01-01")}))
            AND s_nationkey = n_nationkey AND n_name = 'CANADA'
        ORDER BY s_name""",
        """SELECT s_name, count(*) AS numwait FROM supplier, lineitem l1, orders, nation
        WHERE s_suppkey = l1.l_suppkey AND o_orderkey = l1.l_orderkey AND o_orderstatus = 'F'
            AND l1.l_receiptdate > l1.l_commitdate
            AND EXISTS (
                SELECT * FROM lineitem l2
                WHERE l2.l_orderkey = l1.l_orderkey AND l2.l_suppkey <> l1.l_suppkey)
            AND NOT EXISTS (
                SELECT * FROM lineitem l3
                WHERE l3.l_orderkey = l1.l_orderkey AND l3.l_suppkey <> l1.l_suppkey
                    AND l3.l_receiptdate > l3.l_commitdate)
            AND s_nationkey = n_nationkey AND n_name = 'SAUDI ARABIA'
        GROUP BY s_name ORDER BY numwait DESC, s_name LIMIT 100""",
        f"""SELECT cntrycode, count(*), sum(c_acctbal) FROM (
            SELECT substring(c_phone, 1, 2) AS cntrycode, c_acctbal FROM customer
            WHERE {codes}
                AND c_acctbal > (
                    SELECT avg(c_acctbal) FROM customer WHERE c_acctbal > 0.00 AND {codes})
                AND NOT EXISTS (SELECT * FROM orders WHERE o_custkey = c_custkey)) custsale
        GROUP BY cntrycode ORDER BY cntrycode""",
    ]
    return {f"Q{number}": text for number, text in enumerate(queries, 1)}
