"""Serving tablespaces, beside SQLite."""
