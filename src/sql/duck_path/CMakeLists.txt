add_layer(sql_duck_path LINKS sql_plan duck)
