"""Colonnade on Spark: the data source `colonnade`, and generating a tablespace as a job."""

from colonnade.frames import require

require("pyspark")

from colonnade.spark.source import ColonnadeSource, register  # noqa: E402
from colonnade.spark.tablespace import generate_tablespace  # noqa: E402

__all__ = ["ColonnadeSource", "generate_tablespace", "register"]
