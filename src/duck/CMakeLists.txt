add_layer(duck OWN_HEADERS <duckdb.hpp> LINKS types lib::duckdb)
