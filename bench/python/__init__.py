"""The Python package beside its peers."""
