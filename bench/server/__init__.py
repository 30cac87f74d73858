"""Colonnade's HBase gateways beside HBase's own."""
