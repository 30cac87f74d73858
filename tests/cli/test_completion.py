"""Tab at the shells' prompts."""

from reach import both_ways
from terminal import Terminal

pytestmark = both_ways


def complete(terminal, begun, rest):
    """Types `begun` and Tab, and waits for `rest`. Keys sent along with a tab count as pasted."""
    terminal.type(begun)
    terminal.expect(begun)
    terminal.type("\t")
    return terminal.expect(rest)


def test_sql_keywords_functions_tables_and_columns(colonnade):
    colonnade.sql(
        "create table flights (carrier string, late int); create table fleet (lathe int);"
        "insert into flights values ('oo', 7)"
    )
    with Terminal(colonnade, "sql", "--format", "tsv") as terminal:
        terminal.expect("> ")
        complete(terminal, "SEL", "ECT")
        complete(terminal, " uppe", "r")
        complete(terminal, "(f.carr", "ier")
        assert "fleet    flights" in complete(terminal, ") from fl", "from fl")
        complete(terminal, "i", "ghts")
        terminal.type(" f\r")
        terminal.expect("...> ")
        complete(terminal, "where 7 = lat", "e")
        terminal.type(";\r")
        terminal.expect("OO\r\n")
        terminal.expect("> ")
        terminal.type("sel\t1;\r")
        assert "ERROR" in terminal.expect("column 1")


def test_hbase_commands_tables_options_columns_and_filters(colonnade):
    colonnade.hbase(
        "create_namespace 'air'; create 'air:flüge', 'dims'; "
        "put 'air:flüge', 'r', 'dims:carrier', 1"
    )
    with Terminal(colonnade, "hbase") as terminal:
        terminal.expect("hbase> ")
        complete(terminal, "sc", "an")
        complete(terminal, " 'air:flü", "ge")
        complete(terminal, "', FILT", "ER")
        complete(terminal, ' => "Pag', "eFilter(")
        complete(terminal, "1)\", COLUMNS => 'dims:", "carrier")
        terminal.type("'\r")
        assert "column=dims:carrier" in terminal.expect("1 row(s)")


def test_hql_keywords_tables_and_families(colonnade):
    colonnade.run(
        "hql",
        stdin="create table Pages ('refer-url'); insert into Pages values ('r', 'refer-url', 'v');",
    )
    with Terminal(colonnade, "hql") as terminal:
        terminal.expect("> ")
        complete(terminal, "del", "ete")
        complete(terminal, " * from Pag", "es")
        complete(terminal, " 'refer-", "url")
