add_layer(sql_statements SUBFOLDERS LINKS sql_analyse sql_run load)
