add_layer(sql_analyse LINKS sql_parse sql_plan)
