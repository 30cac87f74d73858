"""For each gateway: the calls that make the tables, and a choice of one random call."""

import base64
from collections.abc import Callable
from typing import Any

from bench.server.choices import FAMILIES, LIVE, TIMED, VERSIONS, Choices
from bench.server.clients import wire

# A method and its arguments.
Step = tuple[Any, ...]
# Only the chosen one is made, since making a delete moves its row's time on.
Makers = list[Callable[[], Step]]


def thrift1_setup(prefix: str) -> list[Step]:
    family = wire(1).Family
    t, none = prefix + "admin", prefix + "none"
    odd = family("g", 7, "gz", True, "ROWCOL", block_cache=True, ttl_seconds=600)
    return [
        *(
            ("createTable", prefix + table, [family(name, versions) for name in FAMILIES])
            for table, versions in VERSIONS.items()
        ),
        ("createTable", t, [family("f:"), odd]),
        ("createTable", t, [family("f")]),
        *(("createTable", none, bad) for bad in ([], [family(".f")], [family("f", 0)])),
        ("createTable", "nowhere:t", [family("f")]),
        ("getColumnDescriptors", t),
        ("getRowWithColumns", t, "k", ["unknown"], {}),
        ("getVer", t, "k", "f:q", 0, {}),
        ("mutateRow", t, "", [wire(1).Mutation(False, "f:q", "v")], {}),
        ("mutateRow", t, "k", [wire(1).Mutation(False, "unknown:q", "v")], {}),
        ("scannerGet", 123456),
        ("scannerClose", 123456),
        *((method, t) for method in ("enableTable", "deleteTable", "disableTable", "disableTable")),
        ("getRow", t, "k", {}),
        *((method, t) for method in ("isTableEnabled", "deleteTable")),
        *((method, t) for method in ("isTableEnabled", "getTableRegions", "getColumnDescriptors")),
        ("getRow", none, "k", {}),
        ("getThriftServerType",),
    ]


def thrift1_step(c: Choices, prefix: str) -> Step:
    w = wire(1)
    timed, live, key, other = prefix + TIMED, prefix + LIVE, c.key(), c.key()
    table = c.choice([timed, live])

    def puts() -> list[Any]:
        return [w.Mutation(False, column, c.value()) for column in c.distinct_columns()]

    def scan() -> Any:
        reverse = c.chance(0.3)
        scan = w.Scan(*c.bounds(reverse), columns=c.selectors(), reversed=reverse)
        scan.sorted = c.chance(0.5)
        scan.before = c.read_time() if c.chance(0.2) else None
        if c.chance(0.8):
            scan.filter = c.filter(reverse)
        else:
            scan.cells_per_result = c.randint(1, 4)
        return scan

    def batch() -> list[Any]:
        return [w.RowMutations(each, puts()) for each in dict.fromkeys([key, other])]

    deletes = [w.Mutation(True, c.selector())]
    put = w.Mutation(False, c.column(), c.value())
    writes: Makers = [
        lambda: ("mutateRowTs", timed, key, puts(), c.put_time(key), {}),
        lambda: ("mutateRowsTs", timed, batch(), c.put_time(key, other), {}),
        lambda: ("mutateRow", live, key, puts(), {}),
        lambda: ("mutateRows", live, batch(), {}),
    ]
    others: Makers = [
        lambda: ("mutateRowTs", timed, key, deletes, c.delete_time(key), {}),
        lambda: ("deleteAllTs", timed, key, c.selector(), c.delete_time(key), {}),
        lambda: ("deleteAllRowTs", timed, key, c.delete_time(key), {}),
        lambda: ("mutateRows", live, [w.RowMutations(key, deletes)], {}),
        lambda: ("deleteAll", live, key, c.selector(), {}),
        lambda: ("deleteAllRow", live, key, {}),
        lambda: ("atomicIncrement", live, key, c.choice(["f:n", c.selector()]), c.randint(-9, 9)),
        lambda: ("incrementRows", [w.Increment(live, each, "f:n", 2) for each in (key, other)]),
        lambda: ("append", w.Append(live, key, [c.column()], [c.value()])),
        lambda: ("checkAndPut", live, key, c.column(), c.choice([None, c.value()]), put, {}),
        lambda: ("get", table, key, c.selector(), {}),
        lambda: ("getVer", table, key, c.selector(), c.randint(1, 4), {}),
        lambda: ("getVerTs", timed, key, c.selector(), c.read_time(), c.randint(1, 4), {}),
        lambda: ("getRow", table, key, {}),
        lambda: ("getRowWithColumnsTs", timed, key, c.selectors(), c.read_time(), {}),
        lambda: ("getRowsWithColumns", table, c.some_keys(), c.selectors(), {}),
        lambda: ("getRowsTs", timed, c.some_keys(), c.read_time(), {}),
        lambda: ("scannerOpenWithStop", table, *c.bounds(), c.selectors(), {}),
        lambda: ("scannerOpenTs", timed, key, c.selectors(), c.read_time(), {}),
        lambda: ("scannerOpenWithPrefix", table, key, c.selectors(), {}),
    ]
    scans: Makers = [lambda: ("scannerOpenWithScan", timed, scan(), {})]
    return c.choice(c.choice([writes, others, others, scans]))()


def thrift2_setup(prefix: str) -> list[Step]:
    w = wire(2)

    def table(name: Any, versions: int) -> Any:
        return w.Table(name, [w.Family(family, versions=versions) for family in FAMILIES])

    t = w.TableName("space", "admin")
    return [
        *(("createTable", table(w.TableName(None, prefix + n), v)) for n, v in VERSIONS.items()),
        *[("createNamespace", w.Namespace("space"))] * 2,
        *[("createTable", table(t, 2))] * 2,
        *[("addColumnFamily", t, w.Family("h", ttl_seconds=60, compression_code=1))] * 2,
        ("modifyColumnFamily", t, w.Family("f", versions=5, min_versions=1, ttl_seconds=99)),
        *[("deleteColumnFamily", t, "g")] * 2,
        ("getTableDescriptor", t),
        ("getTableNamesByNamespace", "space"),
        ("deleteNamespace", "space"),
        *((m, t) for m in ("deleteTable", "disableTable", "isTableDisabled", "isTableAvailable")),
        *((m, t) for m in ("deleteTable", "tableExists")),
        *[("deleteNamespace", "space")] * 2,
        ("listNamespaces",),
        ("getScannerRows", 123456, 1),
        ("getThriftServerType",),
    ]


def thrift2_step(c: Choices, prefix: str) -> Step:
    w = wire(2)
    timed, live, key = prefix + TIMED, prefix + LIVE, c.key()

    def columns() -> list[Any] | None:
        return [w.Column(*text.split(":", 1)) for text in c.selectors()] or None

    def cells() -> list[Any]:
        return [w.Cell(*column.split(":", 1), c.value()) for column in c.distinct_columns()]

    def narrowed(query: Any) -> Any:
        query.columns = columns()
        query.versions = c.randint(1, 3)
        query.times = w.TimeRange(*c.time_range()) if c.chance(0.3) else None
        query.filter = c.cell_filter() if c.chance(0.3) else None
        return query

    def get() -> Any:
        query = narrowed(w.Get(c.key(), timestamp=c.read_time() if c.chance(0.2) else None))
        if c.chance(0.2):
            query.cells_per_family, query.family_offset = c.randint(1, 2), c.randint(0, 2)
        return query

    def scan() -> Any:
        reverse = c.chance(0.3)
        query = narrowed(w.Scan(*c.bounds(reverse), reversed=reverse))
        query.max_rows = c.choice([None, None, 2])
        if c.chance(0.2):
            query.family_times = {c.family(): w.TimeRange(*c.time_range())}
        return query

    def delete() -> Any:
        if c.chance(0.2):
            return w.Delete(key, timestamp=c.delete_time(key))
        family, qualifier = c.column().split(":", 1)
        column = w.Column(family, qualifier or None, c.delete_time(key))
        return w.Delete(key, [column], kind=c.randrange(4))

    check = (live, key, *c.column().split(":", 1))
    expected = c.choice([None, c.value()])
    change = w.RowMutations(key, [w.Mutation(put=w.Put(key, cells()))])
    writes: Makers = [
        lambda: ("put", timed, w.Put(key, cells(), c.put_time(key))),
        lambda: ("putMultiple", timed, [w.Put(key, cells(), c.put_time(key))]),
        lambda: ("mutateRow", live, change),
    ]
    others: Makers = [
        lambda: ("deleteSingle", timed, delete()),
        lambda: ("deleteMultiple", timed, [delete(), delete()]),
        lambda: ("increment", live, w.Increment(key, [w.Amount("g", "n", 3), w.Amount("f", "n")])),
        lambda: ("append", live, w.Append(key, cells())),
        lambda: ("checkAndPut", *check, expected, w.Put(key, cells())),
        lambda: ("checkAndDelete", *check, expected, w.Delete(key)),
        lambda: ("checkAndMutate", *check, c.randrange(6), c.value(), change),
        lambda: ("get", live, w.Get(key)),
        lambda: ("get", timed, get()),
        lambda: ("getMultiple", timed, [get(), get()]),
        lambda: ("existsAll", timed, [narrowed(w.Get(each)) for each in c.some_keys()]),
        lambda: ("getScannerResults", timed, scan(), c.randint(1, 9)),
        lambda: ("openScanner", timed, scan()),
    ]
    return c.choice(c.choice([writes, others, others]))()


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def rest_setup(prefix: str) -> list[Step]:
    def schema(versions: int) -> object:
        return {"ColumnSchema": [{"name": name, "VERSIONS": str(versions)} for name in FAMILIES]}

    t = f"/{prefix}admin"
    return [
        *(("PUT", f"/{prefix}{name}/schema", schema(count)) for name, count in VERSIONS.items()),
        *((method, f"{t}/schema", schema(2)) for method in ("POST", "POST", "PUT")),
        *(("GET", f"{t}/{part}") for part in ("exists", "k", "k/unknown:q", "scanner/1")),
        *[("DELETE", f"{t}/schema")] * 2,
        *(("GET", f"{t}/{part}") for part in ("exists", "k", "schema")),
        *((method, "/namespaces/area") for method in ("POST", "DELETE", "DELETE")),
        ("GET", "/namespaces"),
    ]


def rest_step(c: Choices, prefix: str) -> Step:
    timed, live, key = f"/{prefix}{TIMED}", f"/{prefix}{LIVE}", c.key()

    def cell(column: str, value: str, **more: int) -> object:
        return {"column": encoded(column), "$": encoded(value), **more}

    def row(*cells: object) -> object:
        return {"Row": [{"key": encoded(key), "Cell": list(cells)}]}

    def puts(**more: int) -> object:
        return row(*(cell(column, c.value(), **more) for column in c.distinct_columns()))

    def scanner() -> object:
        start, stop = c.bounds()
        return {
            "startRow": encoded(start),
            "endRow": encoded(stop),
            "column": [encoded(text) for text in c.selectors()],
            **c.choice([{}, {"maxVersions": 2}, {"batch": 3}, {"endTime": c.read_time()}]),
            **c.choice([{}, {"filter": f'{{"type": "PrefixFilter", "value": "{encoded(key)}"}}'}]),
        }

    columns = ",".join([c.selector(), *c.selectors()])
    column = f"{c.family()}:{c.choice(['p', 'q'])}"
    pair = row(cell(column, c.value()), cell(column, c.value()))
    start, stop = c.bounds()
    writes: Makers = [
        lambda: ("PUT", f"{timed}/any", puts(timestamp=c.put_time(key))),
        lambda: ("POST", f"{live}/any", puts()),
    ]
    others: Makers = [
        lambda: ("DELETE", f"{timed}/{key}/{columns}/{c.delete_time(key)}"),
        lambda: ("DELETE", f"{live}/{key}" + c.choice(["", f"/{columns}"])),
        lambda: ("PUT", f"{live}/{key}?check=put", pair),
        lambda: ("PUT", f"{live}/{key}?check=delete", row(cell(column, c.value()))),
        lambda: ("PUT", f"{live}/{key}?check=append&rr=true", puts()),
        lambda: ("PUT", f"{live}/{key}?check=increment", row(cell("f:n", "5"))),
        lambda: ("GET", f"{live}/{key}"),
        lambda: ("GET", f"{timed}/{key}/{columns}?v={c.randint(1, 3)}"),
        lambda: ("GET", f"{timed}/{key}/{columns}/{c.read_time()}"),
        lambda: ("GET", f"{timed}/{key}/{columns}/{','.join(map(str, c.time_range()))}"),
        lambda: ("GET", f"{timed}/{key}*/{columns}"),
        lambda: ("GET", f"{timed}/{key}*"),
        lambda: ("GET", f"{timed}/*?startrow={start}&endrow={stop}&limit=3&maxversions=2"),
        lambda: ("GET", f"{timed}/multiget?v=2&" + "&".join(f"row={k}" for k in c.some_keys())),
        lambda: ("PUT", f"{timed}/scanner", scanner()),
    ]
    return c.choice(c.choice([writes, others, others]))()
