"""The benchmark of reads and writes by key."""
