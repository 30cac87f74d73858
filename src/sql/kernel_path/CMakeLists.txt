add_layer(sql_kernel_path LINKS sql_plan kernels)
