add_layer(duck
  OWN_HEADERS <duckdb.hpp> <duckdb/main/extension/extension_loader.hpp> <filesystem> <fmt/format.h>
  LINKS formats lib::duckdb)
