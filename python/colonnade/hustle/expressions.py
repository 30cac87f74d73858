"""Columns, the conditions that they make, and aggregates. All are immutable."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from colonnade.hustle.column_types import (
    INDEX,
    INDEX_WORDS,
    TYPES,
    ColumnType,
    Field,
    type_indicated,
)
from colonnade.hustle.table_base import TableBase


class EngineStep(NamedTuple):
    """A column function that SQL has."""

    template: Callable[[ColumnType], str]
    """Gives the SQL for an argument of a type, with `{}` in its place."""
    result: ColumnType


class PythonStep(NamedTuple):
    """A user's column function, whose results need not have the type that it declares."""

    function: Callable[[Any], Any]
    result: ColumnType


Step = EngineStep | PythonStep


class Column:
    """A table's column, with any functions applied to it. Comparing it makes a condition.

    Programs construct one only as the `result_spec` of an `Aggregation`. `type_indicator` is then
    a type's name, or a constant from `colonnade.core.mdb`.
    """

    def __init__(
        self,
        name: str,
        table: TableBase | None = None,
        index_indicator: int = 0,
        partition: bool = False,
        type_indicator: int | str | ColumnType = 0,
        compression_indicator: int = 0,
        rtrie_indicator: int | None = None,
        alias: str | None = None,
        boolean: bool = False,
    ) -> None:
        self.name = name
        self.table = table
        self.index_indicator = INDEX if boolean else int(index_indicator)
        self.partition = partition
        if not isinstance(type_indicator, ColumnType):
            type_indicator = type_indicated(type_indicator, compression_indicator)
        self.type = TYPES["bit"] if boolean else type_indicator
        self.alias = alias
        self.declared = False  # As in Field.
        self.steps: tuple[Step, ...] = ()

    @property
    def source(self) -> TableBase:
        """Its table, which it must have."""
        if self.table is None:
            raise ValueError(f"The column {self.name} belongs to no table")
        return self.table

    @property
    def fullname(self) -> str:
        return f"{self.table._name}.{self.name}" if self.table is not None else self.name

    @property
    def label(self) -> str:
        return self.alias or self.name

    @property
    def is_numeric(self) -> bool:
        return self.type.is_numeric

    @property
    def runs_python(self) -> bool:
        return any(isinstance(step, PythonStep) for step in self.steps)

    @property
    def identity(self) -> Hashable:
        """Equal for columns that hold the same values."""
        return self.fullname.lower(), self.steps

    def named(self, alias: str) -> Self:
        """Returns the column under another name."""
        return _changed(self, alias=alias)

    def through(self, step: Step, index: int | None = None) -> Self:
        """Returns the column with one more function applied."""
        index = self.index_indicator if index is None else index
        steps = (*self.steps, step)
        return _changed(self, steps=steps, type=step.result, index_indicator=index, declared=False)

    def argument(self) -> Self:
        """Returns the column without its last function."""
        stored = self.source._field_by_name[self.name].type
        steps = self.steps[:-1]
        return _changed(self, steps=steps, type=steps[-1].result if steps else stored)

    def field(self) -> Field:
        """What it becomes in a nested table."""
        return Field(self.label, self.type, self.index_indicator, self.declared)

    def description(self) -> str:
        star = "*" if self.partition else ""
        return f"{INDEX_WORDS[self.index_indicator]}{self.type.name} {star}{self.label}"

    def __eq__(self, value: object) -> Expr:  # type: ignore[override]
        return self._test("IN", [value])

    def __ne__(self, value: object) -> Expr:  # type: ignore[override]
        return ~(self == value)

    def __lt__(self, value: object) -> Expr:
        return self._test("<", [value])

    def __le__(self, value: object) -> Expr:
        return self._test("<=", [value])

    def __gt__(self, value: object) -> Expr:
        return self._test(">", [value])

    def __ge__(self, value: object) -> Expr:
        return self._test(">=", [value])

    def __lshift__(self, values: Iterable[Any]) -> Expr:
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise ValueError(f"<< and >> take a list or other iterable of values, not {values!r}")
        return self._test("IN", (each[0] if isinstance(each, tuple) else each for each in values))

    def __rshift__(self, values: Iterable[Any]) -> Expr:
        return ~(self << values)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<Column {self.fullname}: {self.type.name}>"

    def _test(self, comparison: str, values: Iterable[Any]) -> Expr:
        values = tuple(values)
        if any(issubclass(each, Column | Aggregation | Expr) for each in set(map(type, values))):
            raise ValueError(
                f"{self.fullname} can be compared only with a value. Put each comparison in "
                "parentheses, and use join= to match two columns"
            )
        return Comparison(self, comparison, values)


class Expr:
    """A condition on one table's rows. Combine them with `&`, `|` and `~`."""

    @property
    def table(self) -> TableBase:
        return next(self.comparisons()).column.source

    @property
    def runs_python(self) -> bool:
        return any(each.column.runs_python for each in self.comparisons())

    def comparisons(self) -> Iterator[Comparison]:
        raise NotImplementedError

    def terms(self, word: str) -> tuple[Expr, ...]:
        """The conditions of which this is the AND, or the OR."""
        return (self,)

    def __invert__(self) -> Expr:
        raise NotImplementedError

    def __and__(self, other: Expr) -> Expr:
        return self._combine("AND", other)

    def __or__(self, other: Expr) -> Expr:
        return self._combine("OR", other)

    def __bool__(self) -> bool:
        raise TypeError(
            "A condition is neither true nor false. Write (a > 1) & (a < 5), with & | ~ in place "
            "of and, or and not"
        )

    def _combine(self, word: str, other: Expr) -> Expr:
        if not isinstance(other, Expr):
            raise ValueError(f"{other!r} is no condition. Put each comparison in parentheses")
        if not self.table._is(other.table):
            raise ValueError(
                f"One condition cannot cover both {self.table._name} and {other.table._name}. "
                "List one for each table: where=(first, second)"
            )
        return Junction(word, self.terms(word) + other.terms(word))


@dataclass(frozen=True, eq=False)
class Comparison(Expr):
    column: Column
    operator: str  # IN, <, <=, > or >=.
    values: tuple[Any, ...]
    negated: bool = False

    def comparisons(self) -> Iterator[Comparison]:
        yield self

    def __invert__(self) -> Expr:
        return Comparison(self.column, self.operator, self.values, not self.negated)


@dataclass(frozen=True, eq=False)
class Junction(Expr):
    word: str  # AND or OR.
    parts: tuple[Expr, ...]

    def comparisons(self) -> Iterator[Comparison]:
        for part in self.parts:
            yield from part.comparisons()

    def terms(self, word: str) -> tuple[Expr, ...]:
        return self.parts if word == self.word else (self,)

    def __invert__(self) -> Expr:
        return Junction("OR" if self.word == "AND" else "AND", tuple(~part for part in self.parts))


class Aggregation:
    """An aggregate in Python, over the values of `column` that are not None.

    Each group starts from `default()`, is folded with `f(accumulator, value)`, and ends as
    `g(accumulator)`. One pass sees all the values, so `h` is never called. `result_spec` gives the
    type of its column in a nested table.
    """

    def __init__(
        self,
        name: str,
        column: Column,
        f: Callable[[Any, Any], Any] | None = None,
        g: Callable[[Any], Any] | None = None,
        h: Callable[[Any], Any] | None = None,
        default: Callable[[], Any] | None = None,
        result_spec: Column | None = None,
    ) -> None:
        self.column = require_column(column, name)
        self.name = f"{name}({column.name})"
        self.fullname = f"{name}({column.fullname})"
        self.f, self.g, self.h, self.default = f, g, h, default
        self.result_spec = result_spec
        self.alias: str | None = None

    @property
    def table(self) -> TableBase | None:
        return self.column.table

    @property
    def label(self) -> str:
        return self.alias or self.name

    @property
    def type(self) -> ColumnType:
        return (self.result_spec or self.column).type

    @property
    def is_numeric(self) -> bool:
        return self.type.is_numeric

    @property
    def identity(self) -> Hashable:
        """Equal for aggregates that give the same values."""
        return self.name, self.column.identity, self.f, self.g

    def named(self, alias: str) -> Self:
        """Returns the aggregate under another name."""
        return _changed(self, alias=alias)

    def field(self) -> Field:
        """What it becomes in a nested table."""
        index = self.result_spec.index_indicator if self.result_spec is not None else 0
        return Field(self.label, self.type, index, declared=False)

    def __repr__(self) -> str:
        return f"<Aggregation {self.fullname}>"


class EngineAggregation(Aggregation):
    """An aggregate that SQL has.

    For an argument of a type, `plan` gives the SQL and its result's type. The SQL has `{}` for the
    argument, and a `?` for each of `values`.
    """

    def __init__(
        self,
        name: str,
        column: Column,
        plan: Callable[[ColumnType], tuple[str, ColumnType]],
        *values: Any,
    ) -> None:
        super().__init__(name, column)
        self.result_spec = Column(name, type_indicator=plan(column.type)[1])
        self.plan = plan
        self.values = values

    @property
    def identity(self) -> Hashable:
        return self.name, self.column.identity, self.values


Projection = Column | Aggregation
_Changed = TypeVar("_Changed", bound=Projection)


def require_column(column: object, function: str) -> Column:
    if not isinstance(column, Column):
        raise ValueError(f"{function} takes a column, such as imps.date, not {column!r}")
    return column


def _changed(original: _Changed, **attributes: Any) -> _Changed:
    changed = copy.copy(original)
    vars(changed).update(attributes)
    return changed
