add_layer(arrow_io LINKS sql_statements absl::strings simdjson::simdjson)
