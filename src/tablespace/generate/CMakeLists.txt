add_layer(tablespace_generate SUBFOLDERS LINKS tablespace_sqlite external load sql_parse
  absl::strings nlohmann_json::nlohmann_json lib::quickjs lib::sqlite3)
