add_layer(api LINKS sql_statements filters simdjson::simdjson)
