"""SQL over live rows, beside column stores whose rows are at rest."""
