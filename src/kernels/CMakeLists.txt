add_layer(kernels LINKS scan)
