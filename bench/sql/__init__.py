"""Analytic SQL beside DuckDB: TPC-H, group-by queries, loading and spilling."""
