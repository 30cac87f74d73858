add_layer(sql_parse LINKS types absl::strings)
