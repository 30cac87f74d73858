"""Benchmarks that measure Colonnade beside its peers. Run them with ./dev bench."""
