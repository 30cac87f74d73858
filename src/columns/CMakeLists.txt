add_layer(columns LINKS types hwy::hwy)
