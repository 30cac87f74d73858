add_layer(kernels LINKS scan hwy::hwy_contrib)
