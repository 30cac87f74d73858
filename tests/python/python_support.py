from colonnade import HeldResult

# With 3,000 numbers, these do not end while a test waits.
ENDLESS_SUM = "SELECT sum(hash(a.n, b.n, c.n)) FROM numbers a, numbers b, numbers c"
ENDLESS_ROWS = (
    "SELECT a.n FROM numbers a, numbers b, numbers c WHERE hash(a.n, b.n, c.n) % 1000 = 0"
)


def make_numbers(db, count=3000):
    db.ingest("numbers", HeldResult.from_rows({"n": "int"}, ((n,) for n in range(count))))
