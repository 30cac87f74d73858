# The load generator.
