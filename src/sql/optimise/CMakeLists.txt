add_layer(sql_optimise LINKS sql_kernel_path)
