"""What programs need to define aggregates and to decode records."""

from colonnade.hustle.decoders import csv_decoder, fixed_width_decoder, json_decoder, kv_decoder
from colonnade.hustle.expressions import Aggregation, Column, Expr

__all__ = [
    "Aggregation",
    "Column",
    "Expr",
    "csv_decoder",
    "fixed_width_decoder",
    "json_decoder",
    "kv_decoder",
]
