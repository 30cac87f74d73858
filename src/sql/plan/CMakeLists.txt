add_layer(sql_plan LINKS external)
