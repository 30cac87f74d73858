"""Sketches of sets, and the aggregates that merge them."""

from colonnade.hustle.sketches import HyperLogLog, MinHash, h_cardinality, h_minhash_merge, h_union

__all__ = ["HyperLogLog", "MinHash", "h_cardinality", "h_minhash_merge", "h_union"]
