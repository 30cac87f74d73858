add_layer(sql_statements LINKS sql_analyse sql_run load)
