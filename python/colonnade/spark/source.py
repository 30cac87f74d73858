"""The data source and its options."""

from __future__ import annotations

import json

from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from colonnade.spark.conditions import Condition
from colonnade.spark.nodes import Nodes
from colonnade.spark.reader import FilteringReader, SplitReader, spark_schema
from colonnade.spark.table import quote_table, shape_of
from colonnade.spark.writer import StagedWriter, Target

_SPLITS_PER_NODE = 8
_SNAPSHOT_SECONDS = 1800


def register(spark: SparkSession) -> None:
    """Adds the format `colonnade` to a session, and lets Spark offer filters to Python sources."""
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    spark.dataSource.register(ColonnadeSource)


class ColonnadeSource(DataSource):
    """A SQL table of a server or a cluster."""

    @classmethod
    def name(cls) -> str:
        return "colonnade"

    def schema(self) -> StructType:
        table = self._required("table")
        whole = spark_schema(self._nodes().run(lambda db: shape_of(db, table)).arrow)
        names = [name.lower() for name in self._names("columns")] or whole.names
        if unknown := [name for name in names if name not in whole.names]:
            raise ValueError(f"Table {quote_table(table)} has no column '{unknown[0]}'")
        return StructType([whole[name] for name in names])

    def reader(self, schema: StructType) -> SplitReader:
        nodes = self._nodes()
        splits = self._count("splits", _SPLITS_PER_NODE * len(nodes.urls))
        seconds = self._count("snapshotSeconds", _SNAPSHOT_SECONDS)
        pushes = self.options.get("pushFilters", "false").lower()
        if pushes not in ("true", "false"):
            raise ValueError(f"The option pushFilters must be true or false, but is {pushes!r}")
        kind = FilteringReader if pushes == "true" else SplitReader
        return kind(nodes, self._required("table"), schema, splits, seconds, self._where())

    def writer(self, schema: StructType, overwrite: bool) -> StagedWriter:
        target = Target(
            self._required("table"),
            overwrite,
            self.options.get("partitionOverwriteMode", "").lower() == "dynamic",
            self.options.get("key"),
            self._names("partitionBy"),
        )
        return StagedWriter(self._nodes(), target, to_arrow_schema(schema, timezone="UTC"))

    def _nodes(self) -> Nodes:
        return Nodes.parse(self._required("url"), self.options.get("password"))

    def _where(self) -> Condition | None:
        try:
            parameters = json.loads(self.options.get("parameters", "[]"))
        except json.JSONDecodeError:
            parameters = None
        if not isinstance(parameters, list):
            raise ValueError('The option parameters takes a JSON list, such as [60, "AA"]')
        if not parameters and not self.options.get("where"):
            return None
        return Condition(self._required("where"), tuple(parameters))

    def _required(self, option: str) -> str:
        if not self.options.get(option):
            raise ValueError(f"The format colonnade needs the option {option}")
        return str(self.options[option])

    def _names(self, option: str) -> list[str]:
        return [name.strip() for name in self.options.get(option, "").split(",") if name.strip()]

    def _count(self, option: str, default: int) -> int:
        text = self.options.get(option, str(default))
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f"The option {option} must be a positive integer, but is {text!r}")
        return int(text)
