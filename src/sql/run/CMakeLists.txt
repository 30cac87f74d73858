add_layer(sql_run LINKS sql_optimise sql_duck_path)
