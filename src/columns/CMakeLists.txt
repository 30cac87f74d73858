add_layer(columns LINKS types)
