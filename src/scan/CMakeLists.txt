add_layer(scan LINKS columns expr hwy::hwy)
